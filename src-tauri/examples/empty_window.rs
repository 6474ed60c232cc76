//! An empty Tauri window of the app's size, against which `scripts/bench` measures the app.

use tauri::http::Response;
use tauri::{WebviewUrl, WebviewWindowBuilder};

const PAGE: &[u8] =
    b"<!doctype html><script>requestAnimationFrame(() => setTimeout(() => performance.mark('ready')))</script>";

fn main() -> tauri::Result<()> {
    tauri::Builder::default()
        .register_uri_scheme_protocol("empty", |_, _| {
            Response::builder().header("content-type", "text/html").body(PAGE).unwrap_or_default()
        })
        .setup(|app| {
            let url = WebviewUrl::CustomProtocol("empty://localhost".parse()?);
            WebviewWindowBuilder::new(app, "main", url).inner_size(1100.0, 780.0).build()?;
            Ok(())
        })
        .run(tauri::generate_context!())
}
