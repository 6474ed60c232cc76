//! Carries one command to a Ledger and its reply back: over USB, or to Speculos.

use std::{
    fs::File,
    io::{self, ErrorKind, Read, Write},
    net::TcpStream,
    time::Duration,
};

use coins_ledger::{
    ApduBuffer, ApduCommand, LedgerError,
    transports::{NativeTransportError, native::HidLedgerDevice},
};

use super::KIND;
use crate::{
    Model, WalletError,
    hardware::only_device,
    worker::{Port, REPLY_TIMEOUT},
};

const SUCCESS: u16 = 0x9000;

#[derive(Debug)]
pub(super) enum Transport {
    Usb(HidLedgerDevice),
    Speculos(TcpStream),
}

impl Transport {
    pub(super) fn open(port: Port) -> Result<Self, WalletError> {
        match port {
            Port::Usb => {
                let found = HidLedgerDevice::list().map_err(|error| WalletError::unreachable(KIND, error))?;
                let id = only_device(KIND, found)?;
                HidLedgerDevice::open(&id).map(Self::Usb).map_err(|_| {
                    // hidapi gives only a sentence. On Linux the path is a file, which says why.
                    let path = id.path().to_str().ok().filter(|_| cfg!(target_os = "linux"));
                    let reopened = path.map(|path| File::options().read(true).write(true).open(path));
                    open_failure(reopened.and_then(Result::err).map(|error| error.kind()))
                })
            }
            Port::Emulator(address) => TcpStream::connect_timeout(&address, REPLY_TIMEOUT)
                .map(Self::Speculos)
                .map_err(|_| WalletError::Unplugged(KIND)),
        }
    }

    pub(super) fn model(&self) -> Model {
        let Self::Usb(device) = self else { return Model::Ledger };
        match device.id().model() {
            coins_ledger::Model::NanoS => Model::LedgerNanoS,
            coins_ledger::Model::NanoSPlus => Model::LedgerNanoSPlus,
            coins_ledger::Model::NanoX => Model::LedgerNanoX,
            coins_ledger::Model::Stax => Model::LedgerStax,
            coins_ledger::Model::Flex => Model::LedgerFlex,
            _ => Model::Ledger,
        }
    }

    /// The data of a successful reply.
    pub(super) fn exchange(
        &mut self,
        command: &ApduCommand,
        timeout: Option<Duration>,
    ) -> Result<Vec<u8>, WalletError> {
        match self {
            Self::Usb(device) => {
                device.exchange(command, timeout).map(|answer| answer.data().to_vec()).map_err(usb_failure)
            }
            Self::Speculos(stream) => match exchange_with_speculos(stream, command, timeout) {
                Ok((data, SUCCESS)) => Ok(data),
                Ok((_, status)) => Err(refusal(status)),
                Err(error) => Err(match error.kind() {
                    ErrorKind::WouldBlock | ErrorKind::TimedOut => WalletError::TimedOut(KIND),
                    ErrorKind::InvalidData => WalletError::BadReply(KIND),
                    _ => WalletError::Disconnected(KIND),
                }),
            },
        }
    }
}

/// Both directions start with a length. A reply's doesn't count its status word.
fn exchange_with_speculos(
    stream: &mut TcpStream,
    command: &ApduCommand,
    timeout: Option<Duration>,
) -> io::Result<(Vec<u8>, u16)> {
    stream.set_read_timeout(timeout)?;
    stream.write_all(&[&(command.len() as u32).to_be_bytes(), command.as_bytes()].concat())?;

    let (mut length, mut status) = ([0; 4], [0; 2]);
    stream.read_exact(&mut length)?;
    let length = u32::from_be_bytes(length) as usize;
    if length > ApduBuffer::CAPACITY {
        return Err(ErrorKind::InvalidData.into());
    }
    let mut data = vec![0; length];
    stream.read_exact(&mut data)?;
    stream.read_exact(&mut status)?;
    Ok((data, u16::from_be_bytes(status)))
}

fn refusal(status: u16) -> WalletError {
    match status {
        0x6985 | 0x5501 => WalletError::Rejected(KIND),
        0x5515 | 0x6804 | 0x6982 | 0x6b0c => WalletError::Locked,
        0x6511 | 0x6d00 | 0x6d02 | 0x6e00 | 0x6e01 => WalletError::WrongApp,
        0x6611 | 0x662f | 0x6d07 => WalletError::NotSetUp(KIND),
        0x6601 | 0x6901 | 0x6980 | 0x9001 => WalletError::RequestOpen(KIND),
        _ => WalletError::Refused {
            kind: KIND,
            reason: format!("status {status:04x}, which an update of its Ethereum app may mend"),
        },
    }
}

fn open_failure(cause: Option<ErrorKind>) -> WalletError {
    match cause {
        Some(ErrorKind::PermissionDenied) => WalletError::NoUdevRule(KIND),
        Some(ErrorKind::NotFound) => WalletError::Disconnected(KIND),
        _ => WalletError::Busy(KIND),
    }
}

fn usb_failure(error: LedgerError) -> WalletError {
    match error {
        LedgerError::BadRetcode(status) => refusal(u16::from_be_bytes(status.to_be_bytes())),
        LedgerError::Timeout(_) => WalletError::TimedOut(KIND),
        LedgerError::Transport(cause) => match cause.downcast_ref() {
            // Linux and Windows let two programs open one Ledger, and each gets the other's replies.
            Some(
                NativeTransportError::SequenceMismatch { .. }
                | NativeTransportError::UnexpectedChannel { .. },
            ) => WalletError::Busy(KIND),
            Some(NativeTransportError::Hid(_) | NativeTransportError::ShortWrite { .. }) => {
                WalletError::Disconnected(KIND)
            }
            _ => WalletError::BadReply(KIND),
        },
        _ => WalletError::BadReply(KIND),
    }
}

#[cfg(test)]
mod tests {
    use coins_ledger::StatusWord;

    use super::*;

    #[test]
    fn usb_failures_become_states() {
        let code = |error: LedgerError| usb_failure(error).code();
        assert_eq!(code(StatusWord::LOCKED_DEVICE.into()), "locked");
        assert_eq!(code(StatusWord::CONDITIONS_NOT_SATISFIED.into()), "rejected");
        assert_eq!(code(NativeTransportError::SequenceMismatch { got: 1, expected: 0 }.into()), "busy");
        assert_eq!(
            code(NativeTransportError::ShortWrite { written: 0, expected: 65 }.into()),
            "disconnected"
        );
        assert_eq!(code(NativeTransportError::TruncatedReport(3).into()), "bad_reply");
        assert_eq!(open_failure(Some(ErrorKind::PermissionDenied)).code(), "no_udev_rule");
        assert_eq!(open_failure(None).code(), "busy");
    }
}
