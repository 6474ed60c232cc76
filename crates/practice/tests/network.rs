//! These run the real anvil. The first run installs it with npm.
#![cfg(test)]

use std::fs;
use std::time::{Duration, SystemTime};

use aegis_practice::{CHAIN_ID, Practice, Running, catalog};
use aegis_store::data_dir::DataDir;
use alloy::network::TransactionBuilder;
use alloy::primitives::aliases::{U24, U160};
use alloy::primitives::utils::{parse_ether, parse_units};
use alloy::primitives::{Address, I256, U256, address, b256, hex, keccak256};
use alloy::providers::{Provider, ProviderBuilder};
use alloy::rpc::types::TransactionRequest;
use alloy::signers::local::PrivateKeySigner;
use alloy::sol;
use alloy::sol_types::SolCall;
use secrecy::ExposeSecret;
use tempfile::TempDir;

sol! {
    function balanceOf(address owner) returns (uint256);
    function symbol() returns (string);
    function decimals() returns (uint8);
    function approve(address spender, uint256 amount);
    function latestRoundData()
        returns (uint80 round, int256 answer, uint256 startedAt, uint256 updatedAt, uint80 answeredIn);
    struct Swap {
        address tokenIn; address tokenOut; uint24 fee; address recipient;
        uint256 amountIn; uint256 amountOutMinimum; uint160 sqrtPriceLimitX96;
    }
    function exactInputSingle(Swap params);
}

const STRANGER: Address = Address::repeat_byte(0x11);

fn folder() -> (TempDir, Practice) {
    let folder = TempDir::new().unwrap();
    let practice = Practice::new(DataDir::open(Some(folder.path().into())).unwrap());
    (folder, practice)
}

async fn start(practice: &Practice) -> Running {
    practice.start(Some(0), |_| {}).await.unwrap()
}

fn wallet(practice: &Practice) -> impl Provider {
    let signer: PrivateKeySigner = practice.wallet_key().unwrap().expose_secret().parse().unwrap();
    ProviderBuilder::new().wallet(signer).connect_http(practice.rpc_url().unwrap())
}

fn request(to: Address, call: &impl SolCall) -> TransactionRequest {
    TransactionRequest::default().with_to(to).with_input(call.abi_encode())
}

async fn read<C: SolCall>(chain: &impl Provider, to: Address, call: C) -> C::Return {
    C::abi_decode_returns(&chain.call(request(to, &call)).await.unwrap()).unwrap()
}

async fn send(chain: &impl Provider, transaction: TransactionRequest) {
    assert!(chain.send_transaction_sync(transaction).await.unwrap().status());
}

async fn block_time(chain: &impl Provider) -> u64 {
    chain.get_block(Default::default()).await.unwrap().unwrap().header.timestamp
}

fn token(symbol: &str) -> Address {
    catalog().find_asset(symbol).unwrap().address
}

#[tokio::test]
async fn the_chain_holds_what_the_catalog_lists() {
    let (_folder, practice) = folder();
    let running = start(&practice).await;
    let chain = wallet(&practice);

    assert_eq!(chain.get_chain_id().await.unwrap(), CHAIN_ID);
    assert!(!chain.get_accounts().await.unwrap().into_iter().any(aegis_policy::is_well_known));
    let entry_point =
        chain.get_code_at(address!("0x5FF137D4b0FDCD49DcA30c7CF57E578a026d2789")).await.unwrap();
    assert_eq!(
        keccak256(entry_point),
        b256!("0xc93c806e738300b5357ecdc2e971d6438d34d8e4e17b99b758b1f9cac91c8e70")
    );
    for venue in catalog().venues {
        assert!(!chain.get_code_at(venue.address).await.unwrap().is_empty(), "{}", venue.id);
    }
    for (token, price) in catalog().tokens.into_iter().zip([1, 2_500]) {
        assert_eq!(read(&chain, token.asset.address, symbolCall {}).await, token.asset.symbol);
        assert_eq!(read(&chain, token.asset.address, decimalsCall {}).await, token.asset.decimals);
        let feed = token.feed.unwrap().address;
        assert_eq!(read(&chain, feed, decimalsCall {}).await, 8);
        let round = read(&chain, feed, latestRoundDataCall {}).await;
        assert_eq!(round.answer, I256::unchecked_from(price * 100_000_000_i64));
        assert!(round.updatedAt >= U256::from(block_time(&chain).await));
        assert!(chain.call(request(feed, &symbolCall {})).await.is_err());
    }
    running.stop().await.unwrap();
}

#[tokio::test]
async fn the_pool_trades_at_the_feeds_price() {
    let (_folder, practice) = folder();
    let running = start(&practice).await;
    let chain = wallet(&practice);
    let router = catalog().venues.iter().find(|venue| venue.id == "uniswap-v3").unwrap().address;
    let amount: U256 = parse_units("2500", 6).unwrap().into();

    send(&chain, request(token("USDC"), &approveCall { spender: router, amount })).await;
    let params = Swap {
        tokenIn: token("USDC"),
        tokenOut: token("WETH"),
        fee: U24::from(500),
        recipient: STRANGER,
        amountIn: amount,
        amountOutMinimum: U256::ZERO,
        sqrtPriceLimitX96: U160::ZERO,
    };
    send(&chain, request(router, &exactInputSingleCall { params })).await;

    let bought = read(&chain, token("WETH"), balanceOfCall { owner: STRANGER }).await;
    assert!((parse_ether("0.999").unwrap()..parse_ether("1").unwrap()).contains(&bought), "{bought}");
    running.stop().await.unwrap();
}

#[tokio::test]
async fn fees_are_so_low_that_a_key_with_little_gas_can_simulate_with_no_gas_limit() {
    let (_folder, practice) = folder();
    let running = start(&practice).await;
    let chain = wallet(&practice);
    send(&chain, TransactionRequest::default().with_to(STRANGER).with_value(parse_ether("0.0001").unwrap()))
        .await;

    let tip = chain.get_max_priority_fee_per_gas().await.unwrap();
    let base_fee =
        chain.get_block(Default::default()).await.unwrap().unwrap().header.base_fee_per_gas.unwrap();
    assert!(tip > 0);
    let simulation = request(token("USDC"), &decimalsCall {})
        .with_from(STRANGER)
        .with_max_priority_fee_per_gas(tip)
        .with_max_fee_per_gas(2 * u128::from(base_fee) + tip);
    chain.call(simulation).await.unwrap();
    running.stop().await.unwrap();
}

#[tokio::test]
async fn a_web_page_cannot_send_it_requests_and_nonsense_does_not_stop_it() {
    let (_folder, practice) = folder();
    let running = start(&practice).await;
    let (http, url) = (reqwest::Client::new(), practice.rpc_url().unwrap());

    // A page may post plain text unasked, and must ask before it posts JSON.
    let before = wallet(&practice).get_block_number().await.unwrap();
    let mine = r#"{"jsonrpc":"2.0","id":1,"method":"anvil_mine","params":[100]}"#;
    http.post(url.clone()).header("content-type", "text/plain").body(mine).send().await.unwrap();
    assert!(wallet(&practice).get_block_number().await.unwrap() < before + 100);
    let preflight =
        http.request(reqwest::Method::OPTIONS, url.clone()).header("origin", "https://page.example");
    let answer = preflight.header("access-control-request-method", "POST").send().await.unwrap();
    assert!(!answer.headers().contains_key("access-control-allow-origin"));

    for nonsense in ["eth_maxPriorityFeePerGas".to_owned(), " ".repeat(8 << 20)] {
        let _ = http.post(url.clone()).header("content-type", "application/json").body(nonsense).send().await;
        assert!(practice.is_running().await);
    }
    running.stop().await.unwrap();
}

#[tokio::test]
async fn a_welcome_and_a_deployment_happen_once() {
    let (_folder, practice) = folder();
    assert_eq!(practice.welcome(STRANGER).await.unwrap_err().code(), "practice_not_running");
    let running = start(&practice).await;
    let chain = wallet(&practice);

    tokio::try_join!(practice.welcome(STRANGER), practice.welcome(STRANGER)).unwrap();
    for owner in [STRANGER, practice.owner().unwrap()] {
        assert_eq!(chain.get_transaction_count(owner).await.unwrap(), 1 << 32);
        assert_eq!(chain.get_balance(owner).await.unwrap(), parse_ether("100").unwrap());
        assert_eq!(
            read(&chain, token("USDC"), balanceOfCall { owner }).await,
            U256::from(100_000_000_000_u64)
        );
        assert_eq!(read(&chain, token("WETH"), balanceOfCall { owner }).await, parse_ether("10").unwrap());
    }

    let one_byte_contract = [&[7; 32][..], &hex!("60 01 5f f3")].concat();
    let address = practice.deploy(&one_byte_contract).await.unwrap();
    assert_eq!(chain.get_code_at(address).await.unwrap().len(), 1);
    assert_eq!(practice.deploy(&one_byte_contract).await.unwrap(), address);
    let reverting = [&[7; 32][..], &hex!("5f 5f fd")].concat();
    assert_eq!(practice.deploy(&reverting).await.unwrap_err().code(), "practice_refused");
    running.stop().await.unwrap();
}

#[tokio::test]
async fn a_restart_keeps_the_chain_and_the_port_and_catches_up_with_the_clock() {
    let (_folder, practice) = folder();
    let running = start(&practice).await;
    let (url, chain) = (practice.rpc_url().unwrap(), wallet(&practice));
    let payment = TransactionRequest::default().with_to(STRANGER).with_value(U256::from(5));
    let receipt = chain.send_transaction_sync(payment.clone()).await.unwrap();
    // As if the chain had been saved a day ago.
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
    chain.raw_request::<_, i64>("evm_setTime".into(), (now - 86_400,)).await.unwrap();
    send(&chain, payment.clone()).await;
    assert!(block_time(&chain).await < now - 80_000);
    running.stop().await.unwrap();
    assert!(!practice.is_running().await);

    let running = practice.start(None, |_| {}).await.unwrap();
    let chain = wallet(&practice);
    assert_eq!(practice.rpc_url().unwrap(), url);
    assert!(chain.get_transaction_receipt(receipt.transaction_hash).await.unwrap().is_some());
    assert!(block_time(&chain).await >= now);
    send(&chain, payment).await;
    assert_eq!(chain.get_balance(STRANGER).await.unwrap(), U256::from(15));
    running.stop().await.unwrap();
}

#[tokio::test]
async fn usdc_is_at_sepolias_address_unless_the_saved_chain_has_it_elsewhere() {
    let (folder, practice) = folder();
    let usdc = || practice.catalog().unwrap().find_asset("USDC").unwrap().address;
    let sepolias = address!("0x1c7D4B196Cb0C7B01d743Fbc6116a902379C7238");
    assert_eq!(usdc(), sepolias);
    start(&practice).await.stop().await.unwrap();
    assert_eq!(usdc(), sepolias);

    // As release 0.1.0 left it.
    let first = address!("0x00000000000000000000000000000000000ae915").create(2);
    let saved = folder.path().join("practice-network/chain.json");
    let mut chain: serde_json::Value = serde_json::from_slice(&fs::read(&saved).unwrap()).unwrap();
    let token = chain["accounts"].as_object_mut().unwrap().remove(&format!("{sepolias:#x}")).unwrap();
    chain["accounts"][format!("{first:#x}")] = token;
    fs::write(&saved, chain.to_string()).unwrap();
    fs::remove_file(folder.path().join("practice-network/usdc")).unwrap();
    assert_eq!(usdc(), first);

    let running = start(&practice).await;
    practice.welcome(STRANGER).await.unwrap();
    assert_eq!(usdc(), first);
    assert!(!read(&wallet(&practice), first, balanceOfCall { owner: STRANGER }).await.is_zero());
    running.stop().await.unwrap();
}

#[tokio::test]
async fn on_a_rough_network_a_welcome_and_a_deployment_show_at_once() {
    let (_folder, practice) = folder();
    let running = practice.start_rough(Some(0), |_| {}).await.unwrap();
    let chain = wallet(&practice);
    // Each is asked twice, because every second call goes to a node that is behind.
    practice.welcome(STRANGER).await.unwrap();
    for _ in 0..2 {
        assert_eq!(chain.get_transaction_count(STRANGER).await.unwrap(), 1 << 32);
    }
    let address = practice.deploy(&[&[7; 32][..], &hex!("60 01 5f f3")].concat()).await.unwrap();
    for _ in 0..2 {
        assert_eq!(chain.get_code_at(address).await.unwrap().len(), 1);
    }
    running.stop().await.unwrap();
}

#[tokio::test]
async fn an_address_that_is_set_apart_gets_a_nonce_and_nothing_else() {
    let (_folder, practice) = folder();
    let running = start(&practice).await;
    practice.set_apart(STRANGER).await.unwrap();
    assert_eq!(wallet(&practice).get_transaction_count(STRANGER).await.unwrap(), 1 << 32);
    assert_eq!(wallet(&practice).get_balance(STRANGER).await.unwrap(), U256::ZERO);
    running.stop().await.unwrap();
}

#[tokio::test]
async fn a_network_that_is_dropped_saves_itself_before_the_next_starts() {
    let (_folder, practice) = folder();
    let running = start(&practice).await;
    practice.welcome(STRANGER).await.unwrap();
    drop(running);

    let running = practice.start(None, |_| {}).await.unwrap();
    assert_eq!(wallet(&practice).get_balance(STRANGER).await.unwrap(), parse_ether("100").unwrap());
    running.stop().await.unwrap();
}

#[tokio::test]
async fn a_start_that_is_cut_short_while_seeding_leaves_nothing_half_made() {
    let (_folder, practice) = folder();
    let (seeding, mut began) = tokio::sync::mpsc::unbounded_channel();
    let progress = |step: &str| {
        if step.contains("practice money") {
            seeding.send(()).unwrap();
        }
    };
    let some_blocks_are_mined = async {
        began.recv().await;
        while wallet(&practice).get_block_number().await.unwrap() < 3 {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::select! {
        biased;
        () = some_blocks_are_mined => {}
        _ = practice.start(Some(0), progress) => panic!("seeding was to be interrupted"),
    }

    let running = start(&practice).await;
    let owner = practice.owner().unwrap();
    assert!(!read(&wallet(&practice), token("USDC"), balanceOfCall { owner }).await.is_zero());
    running.stop().await.unwrap();
}

#[tokio::test]
async fn one_network_runs_per_folder_and_per_port() {
    let (_first_folder, first) = folder();
    let (second_folder, second) = folder();
    let running = start(&first).await;
    assert!(first.is_running().await);
    assert_eq!(first.start(Some(0), |_| {}).await.unwrap_err().code(), "practice_already_running");

    assert_ne!(second.owner().unwrap(), first.owner().unwrap());
    let port = first.rpc_url().unwrap().port().unwrap();
    fs::write(second_folder.path().join("practice-network/port"), port.to_string()).unwrap();
    assert!(!second.is_running().await);
    assert_eq!(second.welcome(STRANGER).await.unwrap_err().code(), "practice_not_running");
    let taken = second.start(None, |_| {}).await.unwrap_err();
    assert_eq!(taken.code(), "port_taken");
    assert!(taken.to_string().contains(&port.to_string()));
    running.stop().await.unwrap();
}

#[tokio::test]
async fn a_damaged_chain_is_reported_and_left_alone() {
    let (folder, practice) = folder();
    start(&practice).await.stop().await.unwrap();
    let saved = folder.path().join("practice-network/chain.json");
    fs::write(&saved, "{").unwrap();

    let error = practice.start(None, |_| {}).await.unwrap_err();
    assert_eq!(error.code(), "practice_exited");
    assert!(error.to_string().contains("chain.json"), "{error}");
    assert_eq!(fs::read_to_string(saved).unwrap(), "{");
}
