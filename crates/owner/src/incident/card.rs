//! A page to print and keep with the wallet: how to stop every agent from any wallet app.

use std::path::Path;

use aegis_chain::Contracts;
use aegis_store::private_file::{self, Replace};
use qrcode::QrCode;
use qrcode::render::svg;

use crate::Owner;
use crate::error::{Error, Result, refuse};

const PAGE: &str = include_str!("card.html");

impl Owner {
    /// An address's QR code, row by row. True is dark.
    pub fn address_code(address: &str) -> Result<Vec<Vec<bool>>> {
        let address = aegis_policy::parse_address(address, &aegis_policy::Catalog::bare("a QR code", 0))?;
        let code = QrCode::new(address.to_string());
        let code = code.map_err(|error| Error::new("damaged_build", error.to_string()))?;
        let dark: Vec<_> = code.to_colors().into_iter().map(|colour| colour.select(true, false)).collect();
        Ok(dark.chunks(code.width()).map(<[bool]>::to_vec).collect())
    }

    /// The page holds no secret, and no text that anyone typed but networks' names, which are plain.
    pub async fn save_stop_card(&self, path: &Path, replace: bool) -> Result<()> {
        let mut cards = String::new();
        for group in self.roster().await?.groups {
            let network = self.network(&group.network)?;
            let hub = Contracts::new(network.practice)?.hub.address.to_string();
            let code = QrCode::new(&hub).map_err(|error| Error::new("damaged_build", error.to_string()))?;
            let picture = code.render::<svg::Color<'_>>().min_dimensions(150, 150).build();
            let picture = picture.split_once("?>").map_or(picture.as_str(), |(_, element)| element);
            cards.push_str(&format!(
                "<section>{picture}<div><h2>{} (chain {})</h2>\
                 <p>From your wallet<br><code>{}</code></p><p>send 0 {} to<br><code>{hub}</code></p>\
                 <p>If the app asks for a gas limit, give {} or more.</p></div></section>\n",
                network.label,
                network.chain_id(),
                group.owner,
                network.catalog.native.symbol,
                aegis_stop::least_gas(group.agents.len() as u64 * 2).min(aegis_chain::Footing::MAX_GAS),
            ));
        }
        if cards.is_empty() {
            return refuse("no_agents", "There are no agents yet, so there is nothing to put on the card.");
        }
        let replace = if replace { Replace::Yes } else { Replace::No };
        Ok(private_file::write(path, PAGE.replace("{cards}", &cards).as_bytes(), replace)?)
    }
}
