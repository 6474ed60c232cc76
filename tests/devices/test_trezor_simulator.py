"""Trezor's own client must take our simulator for a Trezor."""

import json
import subprocess
import unittest
import urllib.request
from pathlib import Path

from coincurve import PublicKey
from trezorlib import ethereum, exceptions
from trezorlib.client import AppManifest, PassphraseSetting, get_client
from trezorlib.protocol_v1 import probe
from trezorlib.transport.udp import UdpTransport

from rig.keys import DEFAULT_PATH, checksummed, keccak

# What a Trezor with the seed "all all all ..." gives, from Trezor's own test vectors.
ADDRESS = "0x73d0385F4d8E00C5e6504C6030F47BF6212736A8"
RECIPIENT = "0x1111111111111111111111111111111111111111"


def signer(preimage, r, s, parity):
    key = PublicKey.from_signature_and_message(r + s + bytes([parity]), preimage, hasher=keccak)
    return checksummed(keccak(key.format(compressed=False)[1:])[12:])


class SimulatorTest(unittest.TestCase):
    def start(self, *options):
        command = [Path(__file__).with_name("run"), "trezor", "--any-port", *options]
        process = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE))
        self.addCleanup(process.terminate)
        self.rig = json.loads(process.stdout.readline())
        self.transport = UdpTransport(f"127.0.0.1:{self.rig['port']}")

    def client(self, pin=None):
        return get_client(AppManifest(app_name="test", pin_callback=pin), self.transport)

    def control(self, **changes):
        body = json.dumps(changes).encode() if changes else None
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(self.rig["controlUrl"], body) as response:
            return json.load(response)

    def test_shows_the_address_that_a_trezor_derives(self):
        self.start()
        self.assertEqual(ethereum.get_address(self.client().get_session(), DEFAULT_PATH, True), ADDRESS)
        self.assertEqual(self.rig["address"], ADDRESS)
        self.assertEqual(self.control()["prompts"][0]["fields"], {"Address": ADDRESS})

    def test_signs_a_message_unless_the_owner_rejects_it(self):
        self.start()
        session = self.client().get_session()
        self.control(answers=["approve", "reject"])
        signature = ethereum.sign_message(session, DEFAULT_PATH, "Hello").signature
        preimage = b"\x19Ethereum Signed Message:\n5Hello"
        self.assertEqual(signer(preimage, signature[:32], signature[32:64], signature[64] - 27), ADDRESS)
        with self.assertRaises(exceptions.Cancelled):
            ethereum.sign_message(session, DEFAULT_PATH, "Hello")

    def test_signs_a_transaction_whose_data_comes_in_chunks(self):
        self.start()
        data = bytes(range(250)) * 10
        fees = {"max_priority_fee": 2, "max_gas_fee": 3, "gas_limit": 4}
        session = self.client().get_session()
        parity, r, s = ethereum.sign_tx_eip1559(
            session, DEFAULT_PATH, chain_id=8453, nonce=1, to=RECIPIENT, value=5, data=data, **fees
        )
        head = bytes.fromhex(f"02 f909e5 822105 01 02 03 04 94{RECIPIENT[2:]} 05 b909c4")
        self.assertEqual(signer(head + data + b"\xc0", r, s, parity), ADDRESS)

    def shown(self):
        """The screens of the last prompt, each of which took one press."""
        prompt = self.control()["prompts"][-1]
        self.assertEqual(prompt["presses"], len(prompt["screens"]))
        return prompt["screens"]

    def shown_for_message(self, session, text):
        ethereum.sign_message(session, DEFAULT_PATH, text)
        return self.shown()

    def shown_for_transaction(self, session, value=0, data=b""):
        fees = {"max_priority_fee": 10**6, "max_gas_fee": 15 * 10**8, "gas_limit": 21000}
        ethereum.sign_tx_eip1559(
            session, DEFAULT_PATH, chain_id=11155111, nonce=0, to=RECIPIENT, value=value, data=data, **fees
        )
        return self.shown()

    def test_a_model_one_cuts_a_message_into_pages_of_four_rows_of_18(self):
        self.start()
        session = self.client().get_session()
        self.assertEqual(
            self.shown_for_message(session, "Spend as much as 25 USDC"),
            [
                ["Confirm address?", "Message signed by:", "0x73d0385F4d8E00C5e65", "04C6030F47BF6212736A8"],
                ["Spend as much as 2", "5 USDC", "Sign message?"],
            ],
        )
        full_page = ["a" * 18] * 4 + ["Sign message?"]
        self.assertEqual(self.shown_for_message(session, "a" * 72)[1:], [full_page])
        self.assertEqual(self.shown_for_message(session, "a" * 73)[1:], [full_page, ["a", "Sign message?"]])
        self.assertEqual(
            self.shown_for_message(session, "Two\nlines")[1:],
            [["54776F0A6C696E65", "73", "Sign binary message?"]],
        )

    def test_a_model_one_asks_four_times_for_a_payment_and_more_for_a_call(self):
        self.start()
        session = self.client().get_session()
        fees = [
            ["Confirm fee", "Maximum fee per gas", "1.5 Gwei"],
            ["Confirm fee", "Priority fee per gas", "0.001 Gwei"],
            ["Confirm fee", "Maximum fee", "0.0000315 tSEP"],
        ]
        self.assertEqual(
            self.shown_for_transaction(session, value=125 * 10**14),
            [["Send", "0.0125", "tSEP to 0x11111111", "1" * 18, "1" * 14 + "?"], *fees],
        )
        payment = bytes.fromhex(f"a9059cbb{'22' * 20:0>64}{25_000_000:064x}")
        self.assertEqual(
            self.shown_for_transaction(session, data=payment),
            [["Send", "25,000,000", "Wei UNKN to 0x2222", "2" * 18, "2" * 18 + "?"], *fees],
        )
        self.assertEqual(len(self.shown_for_transaction(session, data=bytes(120))), 9)
        self.assertEqual(
            self.shown_for_transaction(session, data=bytes(121))[5:7],
            [
                ["Transaction data:", *["0" * 16] * 3, "... 120/121 bytes"],
                ["Warning! Too long", "data to view.", "Proceed with caution."],
            ],
        )

    def test_a_safe_3_leaves_room_for_arrows_and_asks_before_it_shows_a_long_message(self):
        self.start("--model", "safe3")
        session = self.client().get_session()
        widths = [[len(row) for row in page[1:]] for page in self.shown_for_message(session, "a" * 100)[1:]]
        self.assertEqual(widths, [[18, 18, 18, 16], [16, 14]])
        self.assertEqual(len(self.shown_for_message(session, "a" * 344)), 6)
        self.assertEqual(len(self.shown_for_message(session, "a" * 345)), 8)

    def test_a_model_one_takes_its_pin_as_positions(self):
        self.start("--pin", "1234")
        with self.assertRaises(exceptions.PinException):
            self.client(lambda _: "1234").get_session()
        session = self.client(lambda _: self.control()["pinPositions"]).get_session()
        self.assertEqual(ethereum.get_address(session, DEFAULT_PATH), ADDRESS)

    def test_each_session_keeps_its_passphrase(self):
        self.start("--model", "safe3", "--passphrase", "hidden")
        client = self.client()
        sessions = [client.get_session(p) for p in ("hidden", "", PassphraseSetting.ON_DEVICE)]
        addresses = [ethereum.get_address(session, DEFAULT_PATH) for session in sessions]
        self.assertEqual(addresses, [self.rig["address"], ADDRESS, self.rig["address"]])
        self.assertNotEqual(self.rig["address"], ADDRESS)

    def test_a_safe_7_refuses_the_old_protocol(self):
        self.start("--model", "safe7")
        self.assertFalse(probe(self.transport))
