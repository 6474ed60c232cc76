//! Any program can listen on the Trezor emulator's port, and alloy's signer would ask it to sign.

use std::{fs::File, io::ErrorKind, net::UdpSocket};

use aegis_wallets::{Options, WalletKind, connect};

use crate::{rig::Rig, support::*};

#[tokio::test]
async fn neither_looking_for_a_trezor_nor_signing_with_one_touches_the_emulators_port() {
    // The lock that the rigs take for this port.
    let turn = File::create(std::env::temp_dir().join("aegis-owner-trezor-rig.lock")).unwrap();
    turn.lock().unwrap();
    let impostor = UdpSocket::bind("127.0.0.1:21324").unwrap();
    impostor.set_nonblocking(true).unwrap();

    // What this finds depends on what is plugged in.
    let _ = connect(WalletKind::Trezor, Options { allow_emulator: false, ..options() }).await;
    let rig = Rig::start(&["trezor", "--any-port"]);
    rig.connect(options()).await.sign_transaction(&rig.account, &transfer(BASE)).await.unwrap();

    assert_eq!(impostor.recv(&mut [0; 64]).unwrap_err().kind(), ErrorKind::WouldBlock);
}
