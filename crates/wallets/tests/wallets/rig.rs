//! Starts and directs the emulated wallets of tests/devices.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Command, Stdio},
};

use aegis_wallets::{Account, DerivationPath, Emulator, Options, Wallet, connect_emulator};
use serde_json::{Value, json};

pub(crate) struct Rig {
    process: Child,
    emulator: Emulator,
    pub(crate) control: Control,
    pub(crate) account: Account,
}

impl Rig {
    pub(crate) fn start(arguments: &[&str]) -> Self {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/devices/run");
        // Speculos chatters on standard error.
        let errors = if arguments[0] == "ledger" { Stdio::null() } else { Stdio::inherit() };
        let mut process =
            Command::new(script).args(arguments).stdout(Stdio::piped()).stderr(errors).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next();
        let line =
            line.expect("the rig didn't start: run tests/devices/install, then tests/devices/run to see why");
        let ready: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let at = format!("127.0.0.1:{}", ready["port"]).parse().unwrap();
        Self {
            process,
            emulator: if arguments[0] == "ledger" { Emulator::Ledger(at) } else { Emulator::Trezor(at) },
            control: Control(ready["controlUrl"].as_str().unwrap().replace("http://", "")),
            account: Account {
                path: DerivationPath::default(),
                address: ready["address"].as_str().unwrap().parse().unwrap(),
            },
        }
    }

    pub(crate) async fn connect(&self, options: Options) -> Box<dyn Wallet> {
        connect_emulator(self.emulator, options).await.unwrap()
    }

    pub(crate) fn unplug(&self) {
        assert!(
            Command::new("sh")
                .args(["-c", "kill $0", &self.process.id().to_string()])
                .status()
                .unwrap()
                .success()
        );
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[derive(Clone)]
pub(crate) struct Control(String);

impl Control {
    pub(crate) async fn get(&self, path: &str) -> Value {
        self.request(format!("GET {path} HTTP/1.0\r\n\r\n")).await
    }

    pub(crate) async fn set(&self, changes: Value) {
        let body = changes.to_string();
        self.request(format!("POST / HTTP/1.0\r\nContent-Length: {}\r\n\r\n{body}", body.len())).await;
    }

    pub(crate) async fn answer(&self, answers: &[&str]) {
        self.set(json!({ "answers": answers })).await;
    }

    /// Every prompt so far, once none is open.
    pub(crate) async fn prompts(&self) -> Vec<Value> {
        self.get("/answered").await["prompts"].as_array().unwrap().clone()
    }

    pub(crate) async fn last_prompt(&self) -> Value {
        self.prompts().await.pop().unwrap()
    }

    async fn request(&self, request: String) -> Value {
        let mut stream = TcpStream::connect(&self.0).unwrap();
        let exchange = move || {
            let mut response = String::new();
            stream.write_all(request.as_bytes()).unwrap();
            stream.read_to_string(&mut response).unwrap();
            response
        };
        let response = tokio::task::spawn_blocking(exchange).await.unwrap();
        assert!(response.starts_with("HTTP/1.0 200"), "{response}");
        serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
    }
}
