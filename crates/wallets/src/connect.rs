//! Choosing between USB and an emulator, and reaching the device.

use std::{
    env, fmt,
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use tokio_util::sync::CancellationToken;

use crate::{
    Prompts, Wallet, WalletError, WalletKind, hardware::Hardware, ledger::Ledger, trezor::Trezor,
    worker::Port,
};

/// Long enough to enter a PIN and a passphrase, and then to read a long message on a small screen.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

const LEDGER_VARIABLE: &str = "AEGIS_OWNER_LEDGER_EMULATOR";
const TREZOR_VARIABLE: &str = "AEGIS_OWNER_TREZOR_EMULATOR";
const TREZOR_EMULATOR_PORT: u16 = 21324;

#[derive(Clone)]
pub struct Options {
    /// True only on a test network.
    pub allow_emulator: bool,
    pub prompts: Arc<dyn Prompts>,
    /// Ends the wallet's current call at once, and every later one.
    pub cancel: CancellationToken,
    /// For each call, the owner's time included.
    pub timeout: Duration,
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("allow_emulator", &self.allow_emulator)
            .field("timeout", &self.timeout)
            .finish_non_exhaustive()
    }
}

/// An emulated device. Its address must be on loopback.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Emulator {
    /// Speculos's APDU port.
    Ledger(SocketAddr),
    /// The UDP port of Trezor's emulator.
    Trezor(SocketAddr),
}

/// Reaches the one Ledger or Trezor that is plugged in now, or the emulator that
/// `AEGIS_OWNER_LEDGER_EMULATOR` or `AEGIS_OWNER_TREZOR_EMULATOR` names.
///
/// The practice wallet isn't a device: see [`crate::PracticeWallet`].
pub async fn connect(kind: WalletKind, options: Options) -> Result<Box<dyn Wallet>, WalletError> {
    let variable = |name| env::var_os(name).unwrap_or_default().to_string_lossy().into_owned();
    match kind {
        WalletKind::Ledger => match ledger_emulator(&variable(LEDGER_VARIABLE))? {
            Some(emulator) => connect_emulator(emulator, options).await,
            None => Hardware::connect(Ledger, Port::Usb, options).await,
        },
        WalletKind::Trezor => match trezor_emulator(&variable(TREZOR_VARIABLE))? {
            Some(emulator) => connect_emulator(emulator, options).await,
            None => Hardware::connect(Trezor::default(), Port::Usb, options).await,
        },
        WalletKind::Practice => Err(WalletError::Unsupported(
            "The practice wallet works on the practice network only. Choose a Ledger or a Trezor.",
        )),
    }
}

/// As [`connect`], with the emulator given here and not in the environment.
pub async fn connect_emulator(emulator: Emulator, options: Options) -> Result<Box<dyn Wallet>, WalletError> {
    let admit = |variable, address: SocketAddr| {
        if !options.allow_emulator {
            Err(WalletError::EmulatorNotAllowed(variable))
        } else if !address.ip().is_loopback() {
            Err(WalletError::InvalidEmulator { variable, expected: "an address on loopback" })
        } else {
            Ok(Port::Emulator(address))
        }
    };
    match emulator {
        Emulator::Ledger(at) => Hardware::connect(Ledger, admit(LEDGER_VARIABLE, at)?, options).await,
        Emulator::Trezor(at) => {
            Hardware::connect(Trezor::default(), admit(TREZOR_VARIABLE, at)?, options).await
        }
    }
}

/// No name is ever resolved: a resolver could send it anywhere.
fn socket_address(value: &str) -> Option<SocketAddr> {
    match value.strip_prefix("localhost:") {
        Some(port) => port.parse().ok().map(|port| (Ipv4Addr::LOCALHOST, port).into()),
        None => value.parse().ok(),
    }
}

fn ledger_emulator(value: &str) -> Result<Option<Emulator>, WalletError> {
    match value.trim() {
        "" => Ok(None),
        value => socket_address(value).map(Emulator::Ledger).map(Some).ok_or(WalletError::InvalidEmulator {
            variable: LEDGER_VARIABLE,
            expected: "a loopback address and a port, such as 127.0.0.1:9999",
        }),
    }
}

fn trezor_emulator(value: &str) -> Result<Option<Emulator>, WalletError> {
    match value.trim() {
        "" | "0" => Ok(None),
        "1" => Ok(Some(Emulator::Trezor((Ipv4Addr::LOCALHOST, TREZOR_EMULATOR_PORT).into()))),
        value => socket_address(value).map(Emulator::Trezor).map(Some).ok_or(WalletError::InvalidEmulator {
            variable: TREZOR_VARIABLE,
            expected: "1, or a loopback address and a port",
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_variable_names_no_emulator() {
        assert_eq!(ledger_emulator(" "), Ok(None));
        assert_eq!(trezor_emulator(""), Ok(None));
        assert_eq!(trezor_emulator("0"), Ok(None));
    }

    #[test]
    fn the_variables_name_loopback_ports() {
        let speculos = Ok(Some(Emulator::Ledger(([127, 0, 0, 1], 9999).into())));
        assert_eq!(ledger_emulator("127.0.0.1:9999\n"), speculos);
        assert_eq!(ledger_emulator("localhost:9999"), speculos);
        assert_eq!(trezor_emulator("1"), Ok(Some(Emulator::Trezor(([127, 0, 0, 1], 21324).into()))));
        assert_eq!(trezor_emulator("127.0.0.1:7"), Ok(Some(Emulator::Trezor(([127, 0, 0, 1], 7).into()))));
    }

    #[test]
    fn anything_else_is_refused_and_never_falls_back_to_usb() {
        for value in ["1", "9999", "127.0.0.1", "localhost:70000", "speculos.invalid:9999"] {
            assert_eq!(ledger_emulator(value).unwrap_err().code(), "invalid_emulator", "{value}");
        }
        assert_eq!(trezor_emulator("yes").unwrap_err().code(), "invalid_emulator");
    }
}
