//! A page to print and keep with the wallet: how to stop every agent from any wallet app.

use std::cmp::Reverse;
use std::path::Path;

use aegis_codes::Code;
use aegis_store::private_file;
use qrcode::QrCode;
use qrcode::render::svg;

use super::Stopper;
use crate::error::{Failure, Result, refuse};
use crate::request::replacing;

const PAGE: &str = include_str!("card.html");
const SPARE: &str =
    "<p>This one is a spare, for your older agents. The transfer above normally stops them too.</p>";

impl Stopper {
    pub(crate) async fn save_stop_card(&self, path: &Path, replace: bool) -> Result<()> {
        let mut cards = String::new();
        let mut groups = self.roster.read().await?.groups;
        groups.sort_by_key(|it| (it.network.clone(), it.owner, Reverse(it.whose().deployment.version())));
        for group in &groups {
            let network = self.networks.get(&group.network)?;
            let Ok(contracts) = group.whose().deployment.contracts() else {
                cards.push_str(&format!(
                    "<p>Some agents on {} need a later Aegis Owner, and aren't on this card.</p>\n",
                    network.label
                ));
                continue;
            };
            let hub = contracts.stop_address().to_string();
            let code =
                QrCode::new(&hub).map_err(|error| Failure::new(Code::DamagedBuild, error.to_string()))?;
            let picture = code.render::<svg::Color<'_>>().min_dimensions(150, 150).build();
            let picture = picture.split_once("?>").map_or(picture.as_str(), |(_, element)| element);
            // It may reach the owner's agents on an older hub too.
            let owners = groups.iter().filter(|it| (&it.network, it.owner) == (&group.network, group.owner));
            let agents: usize = owners.clone().map(|it| it.agents.len()).sum();
            let mut reached = owners.filter_map(|it| it.whose().deployment.predecessor());
            let note = if reached.any(|it| it == group.whose().deployment) { SPARE } else { "" };
            cards.push_str(&format!(
                "<section>{picture}<div><h2>{} (chain {})</h2>\
                 <p>From {}<br><code>{}</code></p><p>send 0 {} to<br><code>{hub}</code></p>\
                 <p>If the app asks for a gas limit, give {} or more.</p>{note}</div></section>\n",
                network.label,
                network.chain_id(),
                if group.is_a_safes() { "your Safe, which takes its co-signers" } else { "your wallet" },
                group.owner,
                network.catalog.native.symbol,
                aegis_stop::least_gas(agents as u64 * 2).min(aegis_chain::Footing::MAX_GAS),
            ));
        }
        if cards.is_empty() {
            return refuse(
                Code::NoAgents,
                "There are no agents yet, so there is nothing to put on the card.",
            );
        }
        let replace = replacing(replace);
        Ok(private_file::write(path, PAGE.replace("{cards}", &cards).as_bytes(), replace)?)
    }
}

pub(crate) fn address_code(address: &str) -> Result<Vec<Vec<bool>>> {
    let address = aegis_policy::parse_address(address, &aegis_policy::Catalog::bare("a QR code", 0))?;
    let code = QrCode::new(address.to_string());
    let code = code.map_err(|error| Failure::new(Code::DamagedBuild, error.to_string()))?;
    let dark: Vec<_> = code.to_colors().into_iter().map(|colour| colour.select(true, false)).collect();
    Ok(dark.chunks(code.width()).map(<[bool]>::to_vec).collect())
}
