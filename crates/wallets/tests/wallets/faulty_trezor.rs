//! States and replies that no sound Trezor gives, from a stand-in that plays back packets.

use std::time::Duration;

use aegis_wallets::{Account, DerivationPath, Emulator, Options, WalletError, connect_emulator};
use alloy::{hex, primitives::Signature};
use tokio::net::UdpSocket;

use crate::support::*;

const INITIALIZE: u16 = 0;
const FAILURE: u16 = 3;
const FEATURES: u16 = 17;
const CANCEL: u16 = 20;
const GET_ADDRESS: u16 = 56;
const ADDRESS: u16 = 57;
const TX_REQUEST: u16 = 59;
const SIGN_TX: u16 = 452;

/// Firmware 2.9.0, set up, with Ethereum.
const SOUND_FEATURES: [u8; 9] = hex!("1002 1809 6001 f00107");

fn packet(kind: u16, body: &[u8]) -> Vec<u8> {
    let mut packet =
        [b"?##".as_slice(), &kind.to_be_bytes(), &(body.len() as u32).to_be_bytes(), body].concat();
    packet.resize(64, 0);
    packet
}

/// A sound device but for the packets with which it answers one kind of message.
async fn device(faulty: u16, fault: Vec<Vec<u8>>) -> Emulator {
    let socket = UdpSocket::bind("127.0.0.1:0").await.unwrap();
    let emulator = Emulator::Trezor(socket.local_addr().unwrap());
    tokio::spawn(async move {
        let mut request = [0; 64];
        while let Ok((_, peer)) = socket.recv_from(&mut request).await {
            let [b'?', b'#', b'#', high, low, ..] = request else { continue };
            let replies = match u16::from_be_bytes([high, low]) {
                kind if kind == faulty => fault.clone(),
                INITIALIZE => vec![packet(FEATURES, &SOUND_FEATURES)],
                GET_ADDRESS => {
                    vec![packet(ADDRESS, &[&[0x12, 42], RECIPIENT.to_string().as_bytes()].concat())]
                }
                CANCEL => vec![packet(FAILURE, &[8, 4])],
                _ => vec![packet(FAILURE, b"\x08\x03\x12\x0bgot \x1b[2Jfar")],
            };
            for reply in replies {
                socket.send_to(&reply, peer).await.unwrap();
            }
        }
    });
    emulator
}

async fn sign(device: Emulator, options: Options) -> Result<Signature, WalletError> {
    let account = Account { path: DerivationPath::default(), address: RECIPIENT };
    connect_emulator(device, options).await?.sign_transaction(&account, &transfer(BASE)).await
}

async fn error_after(request: u16, replies: Vec<Vec<u8>>) -> WalletError {
    sign(device(request, replies).await, options()).await.unwrap_err()
}

#[tokio::test]
async fn a_device_that_cannot_be_used_says_why() {
    let cases = [
        (packet(FAILURE, &[8, 17]), "unsupported", "Safe 7"),
        (packet(FAILURE, &[8, 15]), "busy", "Trezor Suite"),
        (packet(FEATURES, &hex!("1002 1809 f00107")), "not_set_up", "setup"),
        (packet(FEATURES, &hex!("1002 1809 2801 6001 f00107")), "not_set_up", "update"),
        (packet(FEATURES, &hex!("1001 180a 6001 f00107")), "unsupported", "too old"),
        (packet(FEATURES, &hex!("1002 1809 6001 f00101")), "unsupported", "Bitcoin-only"),
    ];
    for (reply, code, words) in cases {
        let error = error_after(INITIALIZE, vec![reply]).await;
        assert_eq!(error.code(), code);
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[tokio::test]
async fn a_malformed_reply_is_an_error_and_no_panic() {
    let huge = [&hex!("3f2323 003b ffffffff")[..], &[0; 55]].concat();
    let unfinished = packet(TX_REQUEST, &[0; 100]);
    for request in [GET_ADDRESS, SIGN_TX] {
        let cases = [
            vec![vec![b'?'; 10]],
            vec![vec![0; 64]],
            vec![huge.clone()],
            vec![unfinished.clone(), vec![0; 64]],
            vec![packet(0xffff, &[])],
            vec![packet(FAILURE, &[0xff; 20])],
            vec![packet(ADDRESS, b"\x12\x040x12")],
            // No signature; a short one; a request for data that there isn't.
            vec![packet(TX_REQUEST, &[])],
            vec![packet(TX_REQUEST, &hex!("1001 1a0101 220101"))],
            vec![packet(TX_REQUEST, &[8, 1])],
        ];
        for replies in cases {
            assert_eq!(error_after(request, replies.clone()).await.code(), "bad_reply", "{replies:?}");
        }
    }
}

#[tokio::test]
async fn leftovers_of_an_earlier_program_are_skipped_and_the_devices_words_stay_text() {
    let leftovers = vec![
        vec![b'?'; 64],
        packet(TX_REQUEST, &[]),
        packet(FAILURE, &[8, 4]),
        packet(FEATURES, &SOUND_FEATURES),
    ];
    let error = error_after(INITIALIZE, leftovers).await;
    assert_eq!(error.to_string(), "The Trezor refused: \"got [2Jfar\" (failure 3).");
}

#[tokio::test]
async fn a_silent_device_times_out() {
    let impatient = Options { timeout: Duration::from_millis(200), ..options() };
    assert_eq!(code(sign(device(SIGN_TX, vec![]).await, impatient).await), "timed_out");
}

#[tokio::test]
async fn an_emulator_is_not_even_probed_unless_allowed() {
    let socket = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_nonblocking(true).unwrap();
    let emulator = Emulator::Trezor(socket.local_addr().unwrap());
    assert_eq!(
        code(sign(emulator, Options { allow_emulator: false, ..options() }).await),
        "emulator_not_allowed"
    );
    assert_eq!(socket.recv(&mut [0; 64]).unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}
