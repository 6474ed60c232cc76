//! Requests to sellers, whose address an agent chose or was talked into.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use aegis_chain::Endpoint;
use aegis_codes::Code;
use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::Method;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue, LOCATION};
use url::Host;

use crate::error::{Error, Result, refuse};
use crate::outcome::Response;

pub(super) const MAX_BODY_BYTES: usize = 1024 * 1024;
const MAX_REDIRECTS: usize = 5;
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone, Debug)]
pub(super) struct Request {
    pub(super) url: Endpoint,
    pub(super) method: Method,
    pub(super) body: Option<(HeaderValue, String)>,
    pub(super) allows_private: bool,
}

#[derive(Debug)]
pub(super) struct Page {
    pub(super) status: u16,
    headers: HeaderMap,
    pub(super) body: Vec<u8>,
    is_cut: bool,
}

impl Request {
    /// With no payment. It becomes the request that the last redirect led to.
    pub(super) async fn follow(&mut self) -> Result<Page> {
        for _ in 0..=MAX_REDIRECTS {
            let page = self.send(None).await?;
            let next =
                page.header(LOCATION.as_str()).filter(|_| matches!(page.status, 301..=303 | 307 | 308));
            let Some(next) = next else { return Ok(page) };
            let next = self.url.expose().join(next).map_err(|_| self.failed("redirects to no usable URL"))?;
            self.url = Endpoint::parse(next.as_str())?;
            if page.status <= 303 {
                (self.method, self.body) = (Method::GET, None);
            }
        }
        Err(self.failed(&format!("redirects more than {MAX_REDIRECTS} times")))
    }

    /// It follows no redirect, and connects only to addresses that were checked.
    pub(super) async fn send(&self, payment: Option<(&str, String)>) -> Result<Page> {
        let (url, addresses) = (self.url.expose(), self.addresses().await?);
        let client = self.url.builder().no_proxy().timeout(PATIENCE);
        let client = client.resolve_to_addrs(url.host_str().unwrap_or_default(), &addresses).build();
        let unreachable =
            |error| self.failed(&format!("gave no whole answer: {}", self.url.cause_of(&error)));
        let mut request = client.map_err(unreachable)?.request(self.method.clone(), url.clone());
        if let Some((kind, body)) = self.body.clone() {
            request = request.header(CONTENT_TYPE, kind).body(body);
        }
        if let Some((name, value)) = payment {
            request = request.header(name, value);
        }
        let (mut reply, mut body) = (request.send().await.map_err(unreachable)?, Vec::new());
        while body.len() <= MAX_BODY_BYTES
            && let Some(chunk) = reply.chunk().await.map_err(unreachable)?
        {
            body.extend_from_slice(&chunk);
        }
        let is_cut = body.len() > MAX_BODY_BYTES;
        body.truncate(MAX_BODY_BYTES);
        Ok(Page { status: reply.status().as_u16(), headers: reply.headers().clone(), body, is_cut })
    }

    async fn addresses(&self) -> Result<Vec<SocketAddr>> {
        let url = self.url.expose();
        let port = url.port_or_known_default().unwrap_or_default();
        let addresses: Vec<SocketAddr> = match url.host() {
            Some(Host::Ipv4(address)) => vec![(address, port).into()],
            Some(Host::Ipv6(address)) => vec![(address, port).into()],
            _ => {
                let found = tokio::net::lookup_host((url.host_str().unwrap_or_default(), port)).await;
                found.map_err(|_| self.failed("can't be found"))?.collect()
            }
        };
        let is_all_public = addresses.iter().all(|address| is_public(address.ip()));
        if !is_all_public && !self.allows_private {
            let message = format!(
                "{} is a private address. Whoever runs you can allow those, with --allow-private.",
                self.url
            );
            return refuse(Code::PrivateAddress, message);
        }
        if !self.url.is_https() && addresses.iter().any(|address| is_public(address.ip())) {
            return refuse(
                Code::BadUrl,
                format!("Use https:// for {}. Anyone on the way could change its price.", self.url),
            );
        }
        Ok(addresses)
    }

    fn failed(&self, how: &str) -> Error {
        Error::new(Code::SellerFailed, format!("{} {how}.", self.url))
    }
}

impl Page {
    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub(super) fn response(self) -> Response {
        let content_type = self.header(CONTENT_TYPE.as_str()).unwrap_or_default().chars().take(200).collect();
        let (body, is_base64) = match String::from_utf8(self.body) {
            Ok(text) => (text, false),
            // The cut fell within a character.
            Err(error) if self.is_cut && error.utf8_error().error_len().is_none() => {
                (String::from_utf8_lossy(error.as_bytes()).into_owned(), false)
            }
            Err(error) => (BASE64_STANDARD.encode(error.as_bytes()), true),
        };
        Response { status: self.status, content_type, body, is_base64, is_cut: self.is_cut }
    }
}

fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => {
            let is_reserved = matches!(
                address.octets(),
                [0 | 224.., ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]
            );
            let is_local = address.is_private() || address.is_loopback() || address.is_link_local();
            !(is_reserved || is_local || address.is_documentation())
        }
        IpAddr::V6(address) => match (address.segments(), address.octets()) {
            // NAT64 stands for an IPv4 address.
            ([0x64, 0xff9b, 0, 0, 0, 0, ..], [.., a, b, c, d]) => is_public(Ipv4Addr::new(a, b, c, d).into()),
            // Tunnels, which can stand for any, and documentation.
            ([0x2001, ..0x200 | 0xdb8, ..] | [0x2002, ..], _) => false,
            ([first, ..], _) => (0x2000..0x3fff).contains(&first),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_address_on_the_internet_is_public() {
        let public = "8.8.8.8 100.128.0.1 172.32.0.1 223.1.1.1 2606:4700::1 ::ffff:8.8.8.8 64:ff9b::808:808";
        let private = "0.0.0.0 10.0.0.1 100.64.0.1 127.0.0.2 169.254.1.1 172.31.0.1 192.0.0.8 192.168.1.1 198.19.0.1 \
            224.0.0.1 255.255.255.255 :: ::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2001::1 2002:a00:1:: fd00::1 fe80::1 ff02::1";
        for (addresses, expected) in [(public, true), (private, false)] {
            for address in addresses.split_whitespace() {
                assert_eq!(is_public(address.parse().unwrap()), expected, "{address}");
            }
        }
    }
}
