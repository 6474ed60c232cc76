//! Carries whole messages to a Trezor and back, in 64-byte packets: over USB, or UDP to an emulator.

use std::{
    io::{self, ErrorKind},
    net::{SocketAddr, UdpSocket},
    time::Duration,
};

use rusb::{Context, DeviceHandle, UsbContext};

use super::{BAD_REPLY, KIND, messages::Typed};
use crate::{WalletError, hardware::only_device, worker::Port};

const FIRMWARE_ID: (u16, u16) = (0x1209, 0x53c1);
const BOOTLOADER_ID: (u16, u16) = (0x1209, 0x53c0);
/// A Trezor One before firmware 1.7, or in an old bootloader.
const OLD_ID: (u16, u16) = (0x534c, 0x0001);
const INTERFACE: u8 = 0;
const ENDPOINT_OUT: u8 = 0x01;
const ENDPOINT_IN: u8 = 0x81;

const PACKET_SIZE: usize = 64;
/// Far more than any reply to our requests.
const MAX_MESSAGE_SIZE: usize = 16 * 1024;
/// How often a wait looks up to see whether it should end.
const POLL: Duration = Duration::from_millis(100);
const WRITE_TIMEOUT: Duration = Duration::from_secs(5);

const PING: &[u8] = b"PINGPING";
const PONG: &[u8] = b"PONGPONG";

type Packet = [u8; PACKET_SIZE];

pub(super) struct Reply {
    pub(super) kind: u16,
    body: Vec<u8>,
}

impl Reply {
    pub(super) fn decode<M: Typed>(&self) -> Result<M, WalletError> {
        if self.kind != M::TYPE {
            return Err(BAD_REPLY);
        }
        M::decode(self.body.as_slice()).map_err(|_| BAD_REPLY)
    }
}

#[derive(Debug)]
pub(super) enum Transport {
    Usb(DeviceHandle<Context>),
    Emulator(UdpSocket),
}

impl Transport {
    pub(super) fn open(port: Port) -> Result<Self, WalletError> {
        match port {
            Port::Usb => open_usb().map(Self::Usb),
            Port::Emulator(address) => open_udp(address).map(Self::Emulator).map_err(udp_failure),
        }
    }

    pub(super) fn write<M: Typed>(&self, message: &M) -> Result<(), WalletError> {
        let body = message.encode_to_vec();
        let stream =
            [b"##".as_slice(), &M::TYPE.to_be_bytes(), &(body.len() as u32).to_be_bytes(), &body].concat();
        for part in stream.chunks(PACKET_SIZE - 1) {
            let mut packet = [b"?", part].concat();
            packet.resize(PACKET_SIZE, 0);
            match self {
                Self::Usb(device) => {
                    device.write_interrupt(ENDPOINT_OUT, &packet, WRITE_TIMEOUT).map_err(usb_failure)
                }
                Self::Emulator(socket) => socket.send(&packet).map_err(udp_failure),
            }?;
        }
        Ok(())
    }

    /// Waits for a message for as long as `keep_waiting` allows.
    pub(super) fn read(
        &self,
        keep_waiting: impl Fn() -> Result<(), WalletError>,
    ) -> Result<Reply, WalletError> {
        let next = || loop {
            keep_waiting()?;
            if let Some(packet) = self.poll()? {
                return Ok::<_, WalletError>(packet);
            }
        };
        let (kind, length, mut body) = loop {
            match next()? {
                [b'?', b'#', b'#', k0, k1, l0, l1, l2, l3, body @ ..] => {
                    break (
                        u16::from_be_bytes([k0, k1]),
                        u32::from_be_bytes([l0, l1, l2, l3]) as usize,
                        body.to_vec(),
                    );
                }
                // The tail of a reply that an earlier program never finished reading.
                [b'?', ..] => {}
                _ => return Err(BAD_REPLY),
            }
        };
        if length > MAX_MESSAGE_SIZE {
            return Err(BAD_REPLY);
        }
        while body.len() < length {
            let [b'?', more @ ..] = next()? else { return Err(BAD_REPLY) };
            body.extend(more);
        }
        body.truncate(length);
        Ok(Reply { kind, body })
    }

    fn poll(&self) -> Result<Option<Packet>, WalletError> {
        let mut packet = [0; PACKET_SIZE];
        let received = match self {
            Self::Usb(device) => device.read_interrupt(ENDPOINT_IN, &mut packet, POLL).map_err(usb_failure),
            Self::Emulator(socket) => receive_udp(socket, &mut packet),
        };
        match received {
            Ok(PACKET_SIZE) => Ok(Some(packet)),
            Ok(length) if packet.get(..length) == Some(PONG) => Ok(None),
            Ok(_) => Err(BAD_REPLY),
            Err(WalletError::TimedOut(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

fn open_usb() -> Result<DeviceHandle<Context>, WalletError> {
    // A context of our own: rusb's global one panics where the system has no USB.
    let devices = Context::new().and_then(|context| context.devices());
    let devices =
        devices.map_err(|error| WalletError::unreachable(KIND, format!("USB is unavailable ({error})")))?;
    let trezors = devices.iter().filter_map(|device| {
        let id = device.device_descriptor().map(|about| (about.vendor_id(), about.product_id())).ok()?;
        [FIRMWARE_ID, BOOTLOADER_ID, OLD_ID].contains(&id).then_some((id, device))
    });
    let (id, device) = only_device(KIND, trezors.collect())?;
    if id != FIRMWARE_ID {
        return Err(WalletError::NotSetUp(KIND));
    }
    let handle = device.open().map_err(usb_failure)?;
    handle.claim_interface(INTERFACE).map_err(usb_failure)?;
    Ok(handle)
}

fn open_udp(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = UdpSocket::bind((address.ip(), 0))?;
    socket.connect(address)?;
    socket.set_read_timeout(Some(POLL))?;
    Ok(socket)
}

/// UDP reports a peer that is gone only after something was sent to it, so silence is met with a ping.
fn receive_udp(socket: &UdpSocket, packet: &mut Packet) -> Result<usize, WalletError> {
    let received = socket.recv(packet).map_err(udp_failure);
    if received == Err(WalletError::TimedOut(KIND)) {
        socket.send(PING).map_err(udp_failure)?;
    }
    received
}

fn usb_failure(error: rusb::Error) -> WalletError {
    match error {
        rusb::Error::Timeout | rusb::Error::Interrupted => WalletError::TimedOut(KIND),
        rusb::Error::Access if cfg!(target_os = "linux") => WalletError::NoUdevRule(KIND),
        // macOS and Windows deny access while another program has the device.
        rusb::Error::Access | rusb::Error::Busy => WalletError::Busy(KIND),
        rusb::Error::NoDevice | rusb::Error::Io | rusb::Error::Pipe => WalletError::Disconnected(KIND),
        other => WalletError::unreachable(KIND, other),
    }
}

fn udp_failure(error: io::Error) -> WalletError {
    match error.kind() {
        ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted => WalletError::TimedOut(KIND),
        ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset => WalletError::Unplugged(KIND),
        _ => WalletError::unreachable(KIND, error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usb_failures_become_states() {
        let denied = if cfg!(target_os = "linux") { "no_udev_rule" } else { "busy" };
        assert_eq!(usb_failure(rusb::Error::Access).code(), denied);
        assert_eq!(usb_failure(rusb::Error::Busy).code(), "busy");
        assert_eq!(usb_failure(rusb::Error::NoDevice).code(), "disconnected");
    }
}
