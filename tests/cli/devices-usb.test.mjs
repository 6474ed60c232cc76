// The real USB libraries, hidapi and libusb, on a bus that umockdev makes up. Its devices can be found, but not spoken to.
import assert from "node:assert/strict";
import { test } from "node:test";

import { newOwner } from "../support/owner.mjs";
import { cliProgram } from "../support/paths.mjs";
import { run } from "../support/process.mjs";

const owner = await newOwner();
const littleEndian = (id) => id.slice(2) + id.slice(0, 2);

function usbDevice(port, vendor, product) {
  const descriptors = [
    `12 01 0002 00 00 00 40 ${littleEndian(vendor)} ${littleEndian(product)} 0001 00 00 00 01`,
    "09 02 1200 01 01 00 80 32",
    "09 04 00 00 00 ff 00 00 00",
  ];
  return `P: /devices/usb99/99-${port}
N: bus/usb/099/00${port}=00
E: SUBSYSTEM=usb
E: DEVTYPE=usb_device
E: DEVNAME=/dev/bus/usb/099/00${port}
A: busnum=99\\n
A: devnum=${port}\\n
A: speed=12\\n
H: descriptors=${descriptors.join("").replaceAll(" ", "")}
`;
}

function hidDevice(port, vendor, product) {
  const hid = `/devices/usb99/99-${port}/0003:${vendor}:${product}.000${port}`;
  return `P: ${hid}/hidraw/hidraw9${port}
N: hidraw9${port}=00
E: SUBSYSTEM=hidraw
E: DEVNAME=/dev/hidraw9${port}
L: device=../..

P: ${hid}
E: SUBSYSTEM=hid
E: HID_ID=0003:0000${vendor}:0000${product}
E: HID_NAME=Made up
E: HID_UNIQ=${port}
H: report_descriptor=06a0ff0901a101c0

${usbDevice(port, vendor, product)}`;
}

const ledger = (port) => hidDevice(port, "2c97", "5011");
const trezor = (port) => usbDevice(port, "1209", "53c1");
const trezorInBootloader = (port) => usbDevice(port, "1209", "53c0");
const otherMake = (port) => hidDevice(port, "1234", "5678");

/** The error that `wallet add` ends with. As when no udev rule matches, the devices' files can't be opened. */
async function errorWith(kind, devices) {
  const bus = devices.flatMap((device, index) => ["--device", owner.file(device(index + 1))]);
  const noAccess = ["sh", "-c", 'find "$UMOCKDEV_DIR/dev" -type f -exec chmod 0 {} + && exec "$@"', "sh"];
  const asAnyUser = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];
  const command = [cliProgram, "--data-dir", owner.dataDir, "--json", "wallet", "add", kind];
  const { stdout, stderr } = await run("umockdev-run", [...bus, "--", ...noAccess, ...asAnyUser, ...command], {
    env: owner.home.env,
  });
  assert.match(stdout, /^\{"error"/, stderr);
  const { code, message } = JSON.parse(stdout).error;
  return `${code}: ${message}`;
}

for (const [kind, device, rival] of [
  ["ledger", ledger, trezor],
  ["trezor", trezor, ledger],
]) {
  test(`no other device is taken for a ${kind}`, async () => {
    assert.match(await errorWith(kind, [otherMake, rival]), /^unplugged: .*Plug it in/);
  });

  test(`of two ${kind}s, neither is chosen`, async () => {
    assert.match(await errorWith(kind, [device, device]), /^several_devices: .*Unplug all but/);
  });

  test(`a ${kind} that may not be opened asks for the udev rules`, async () => {
    assert.match(await errorWith(kind, [device, rival]), /^no_udev_rule: .*70-aegis-owner\.rules/);
  });
}

test("a Trezor in its bootloader is sent to Trezor Suite", async () => {
  assert.match(await errorWith("trezor", [trezorInBootloader]), /^not_set_up: .*Trezor Suite/);
});
