//! States and replies that the real app can't be made to give, from a stand-in on Speculos's protocol.

use std::time::Duration;

use aegis_wallets::{Account, DerivationPath, Emulator, Options, Request, WalletError, connect_emulator};
use alloy::{
    hex,
    primitives::{B256, Signature, U256, uint},
    signers::{SignerSync, local::PrivateKeySigner},
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpSocket},
};

use crate::support::*;

const OPEN_APP: u8 = 0x01;
const ADDRESS: u8 = 0x02;
const SIGN_MESSAGE: u8 = 0x08;
const DESCRIBE_TOKEN: u8 = 0x0a;
const OK: u16 = 0x9000;

fn key() -> PrivateKeySigner {
    PrivateKeySigner::from_bytes(&B256::repeat_byte(7)).unwrap()
}

fn signature_reply(signature: Signature) -> Vec<u8> {
    let mut reply = signature.as_bytes();
    reply.rotate_right(1);
    reply.to_vec()
}

/// A sound device but for its reply to one instruction, which is silence if `None`.
async fn device(faulty: u8, fault: Option<(Vec<u8>, u16)>) -> Emulator {
    device_at(TcpListener::bind("127.0.0.1:0").await.unwrap(), faulty, fault)
}

fn device_at(listener: TcpListener, faulty: u8, fault: Option<(Vec<u8>, u16)>) -> Emulator {
    let emulator = Emulator::Ledger(listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            while let Ok(length) = stream.read_u32().await {
                let mut command = vec![0; length as usize];
                stream.read_exact(&mut command).await.unwrap();
                let reply = match command[1] {
                    instruction if instruction == faulty => fault.clone(),
                    OPEN_APP => Some((b"\x01\x08Ethereum\x061.22.0".to_vec(), OK)),
                    ADDRESS => Some(([&[1, 4, 40], hex::encode(key().address()).as_bytes()].concat(), OK)),
                    _ => Some((signature_reply(key().sign_message_sync(b"Hello").unwrap()), OK)),
                };
                if let Some((data, status)) = reply {
                    let frame =
                        [&(data.len() as u32).to_be_bytes()[..], &data, &status.to_be_bytes()].concat();
                    let _ = stream.write_all(&frame).await;
                }
            }
        }
    });
    emulator
}

async fn sign_hello(device: Emulator, options: Options) -> Result<Signature, WalletError> {
    let account = Account { path: DerivationPath::default(), address: key().address() };
    connect_emulator(device, options).await?.sign_message(&account, "Hello").await
}

async fn sign_with_reply(instruction: u8, data: &[u8], status: u16) -> Result<Signature, WalletError> {
    sign_hello(device(instruction, Some((data.to_vec(), status))).await, options()).await
}

#[tokio::test]
async fn each_state_has_its_own_name() {
    assert_eq!(code(sign_with_reply(OPEN_APP, b"\x01\x05BOLOS\x051.1.1", OK).await), "wrong_app");
    assert_eq!(code(sign_with_reply(OPEN_APP, b"\x01\x07Bitcoin\x052.4.0", OK).await), "wrong_app");
    for instruction in [OPEN_APP, ADDRESS, SIGN_MESSAGE] {
        for (status, state) in [(0x5515, "locked"), (0x6e00, "wrong_app"), (0x6d07, "not_set_up")] {
            assert_eq!(code(sign_with_reply(instruction, &[], status).await), state);
        }
    }
    let unknown = sign_with_reply(SIGN_MESSAGE, &[], 0x6a84).await.unwrap_err();
    assert!(unknown.to_string().contains("6a84"), "{unknown}");
}

#[tokio::test]
async fn a_device_plugged_in_later_is_found_without_a_restart() {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    assert_eq!(
        code(sign_hello(Emulator::Ledger(socket.local_addr().unwrap()), options()).await),
        "unplugged"
    );
    let plugged_in = device_at(socket.listen(1).unwrap(), DESCRIBE_TOKEN, None);
    assert_eq!(sign_hello(plugged_in, options()).await, Ok(key().sign_message_sync(b"Hello").unwrap()));
}

#[tokio::test]
async fn a_refused_token_description_never_leads_to_blind_signing() {
    let wallet =
        connect_emulator(device(DESCRIBE_TOKEN, Some((vec![], 0x6a80))).await, options()).await.unwrap();
    let (account, tx) =
        (Account { path: DerivationPath::default(), address: key().address() }, usdc_on_base(1));
    assert_eq!(wallet.check(Request::Transaction(&tx)).await, Err(WalletError::TokenNotShown("USDC")));
    assert_eq!(code(wallet.sign_transaction(&account, &tx).await), "token_not_shown");
}

#[tokio::test]
async fn a_malformed_reply_is_an_error_and_no_panic() {
    let short_address = [&[1, 4, 38][..], &[b'a'; 38]].concat();
    let prefixed_address = [&[1, 4, 40][..], b"0x", &[b'a'; 38]].concat();
    let not_hex = [&[1, 4, 40][..], &[b'z'; 40]].concat();
    let replies =
        [&[][..], &[1], &[65, 4], &[0, 40], &short_address, &prefixed_address, &not_hex, &[2; 65], &[1; 999]];
    for instruction in [ADDRESS, SIGN_MESSAGE] {
        for reply in replies {
            assert_eq!(code(sign_with_reply(instruction, reply, OK).await), "bad_reply", "{reply:?}");
        }
    }
    for reply in [&[][..], &[1], &[1, 200, 0], b"\x02\x08Ethereum"] {
        assert_eq!(code(sign_with_reply(OPEN_APP, reply, OK).await), "bad_reply", "{reply:?}");
    }
}

#[tokio::test]
async fn only_the_owners_signature_of_this_request_comes_out() {
    let other_key = PrivateKeySigner::from_bytes(&B256::repeat_byte(8)).unwrap();
    let zero = Signature::new(U256::ZERO, U256::ZERO, false);
    for wrong in
        [other_key.sign_message_sync(b"Hello").unwrap(), key().sign_message_sync(b"Bye").unwrap(), zero]
    {
        assert_eq!(code(sign_with_reply(SIGN_MESSAGE, &signature_reply(wrong), OK).await), "wrong_signature");
    }

    let right = key().sign_message_sync(b"Hello").unwrap();
    let order = uint!(0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141_U256);
    let high_twin = Signature::new(right.r(), order - right.s(), !right.v());
    assert_eq!(sign_with_reply(SIGN_MESSAGE, &signature_reply(high_twin), OK).await, Ok(right));
}

#[tokio::test]
async fn a_silent_device_times_out() {
    let impatient = Options { timeout: Duration::from_millis(200), ..options() };
    assert_eq!(code(sign_hello(device(SIGN_MESSAGE, None).await, impatient).await), "timed_out");
}

#[tokio::test]
async fn an_emulator_is_not_even_contacted_unless_allowed_and_on_loopback() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let at = listener.local_addr().unwrap();
    let forbidden = Options { allow_emulator: false, ..options() };
    assert_eq!(code(sign_hello(Emulator::Ledger(at), forbidden).await), "emulator_not_allowed");
    // Not a loopback address, yet a connection to it would reach only our own listener.
    let unspecified = Emulator::Ledger(([0, 0, 0, 0], at.port()).into());
    assert_eq!(code(sign_hello(unspecified, options()).await), "invalid_emulator");
    assert_eq!(listener.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}
