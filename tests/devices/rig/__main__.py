"""Starts one emulated wallet, and runs until it is stopped or its parent exits."""

import argparse
import os
import signal
import threading
import time


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/devices/run", description=__doc__)
    devices = parser.add_subparsers(dest="device", required=True)
    ledger = devices.add_parser("ledger", help="the real Ethereum app, in Speculos")
    ledger.add_argument("--model", choices=["nanosp", "flex"], default="nanosp")
    ledger.add_argument("--seed", default="abandon " * 11 + "about")
    trezor = devices.add_parser("trezor", help="our simulator")
    trezor.add_argument("--model", choices=["one", "safe3", "safe7"], default="one")
    trezor.add_argument("--any-port", action="store_true", help="a free port, and so no wait for 21324")
    firmware = devices.add_parser("trezor-firmware", help="wipes and drives Trezor's own running emulator")
    for either in (trezor, firmware):
        either.add_argument("--seed", default=" ".join(["all"] * 12))
        either.add_argument("--pin", default="", help="starts locked with this PIN")
        either.add_argument("--passphrase", help="asks for a passphrase; this one gives the printed address")
    return parser.parse_args()


def exit_with_parent() -> None:
    parent = os.getppid()
    while os.getppid() == parent:
        time.sleep(0.5)
    os.kill(os.getpid(), signal.SIGTERM)


def main() -> None:
    args = arguments()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=exit_with_parent, daemon=True).start()
    # Each takes a second or two to import, so only the one that is needed is.
    if args.device == "ledger":
        from . import ledger

        ledger.run(args.seed, args.model)
    elif args.device == "trezor":
        from . import trezor

        trezor.run(args.seed, args.model, args.pin, args.passphrase, args.any_port)
    else:
        from . import trezor_firmware

        trezor_firmware.run(args.seed, args.pin, args.passphrase)


main()
