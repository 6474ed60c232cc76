//! Buying from a website that answers 402.
//!
//! A purchase gets one cheque, which the token honours once. It gets another only when the chain shows that the first
//! expired uncashed.

mod books;
mod key;
mod offer;
mod web;

use std::path::PathBuf;
use std::time::Duration;

use aegis_chain::{Cheque, ChequeBook, Endpoint};
use aegis_codes::Code;
use aegis_policy::{Amount, Memo};
use aegis_store::private_file;
use alloy::primitives::{Address, keccak256};
use reqwest::Method;
use reqwest::header::HeaderValue;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::books::{Order, TIME_TO_CASH};
use self::offer::{Demand, Offer, settlement};
use self::web::{MAX_BODY_BYTES, Page, Request};
use crate::act::key_reused;
use crate::agent::Agent;
use crate::error::{Error, Result, refuse};
use crate::files::{self, file_for};
use crate::journal::State;
use crate::outcome::{Outcome, Response, Status, no_format};
use crate::pay::memo;

const PAYMENT_REQUIRED: u16 = 402;
const PURCHASES: &str = "purchases";
const REPLIES: &str = "replies";
const REPLIES_LAST: Duration = Duration::from_hours(24);

#[derive(clap::Args, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Fetch {
    /// An https:// address
    url: String,
    /// The most to pay, as in "0.05 USDC". By default 1 USDC
    #[arg(long, value_name = "AMOUNT")]
    max_price: Option<String>,
    /// GET by default, or POST with a body
    #[arg(long)]
    method: Option<String>,
    /// What to send
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    body: Option<String>,
    /// The body's type; application/json by default
    #[arg(long, value_name = "TYPE")]
    content_type: Option<String>,
    /// How many purchases at this price to prepare, for 30 minutes. All count against your limits now
    #[arg(long, value_name = "N")]
    #[schemars(transform = no_format)]
    purchases: Option<u16>,
    /// What it is for. The owner sees it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    memo: Option<String>,
    /// A call that repeats it never pays again
    #[arg(long = "key", value_name = "KEY")]
    idempotency_key: Option<String>,
}

#[derive(Debug, Deserialize, Serialize)]
struct Purchase {
    wish: String,
    seller: String,
    cheque: Cheque,
    /// Whether the seller has answered it with what was bought.
    is_served: bool,
}

impl Fetch {
    /// Equal for equal requests.
    fn wish(&self) -> Result<String> {
        let (request, body) = (self.request(false)?, self.body.as_deref().unwrap_or_default());
        Ok(keccak256(format!("{} {}\n{body}", request.method, request.url.expose())).to_string())
    }

    fn request(&self, allows_private: bool) -> Result<Request> {
        let usual = if self.body.is_some() { "POST" } else { "GET" };
        let named = self.method.as_deref().unwrap_or(usual).trim().to_uppercase();
        let methods = [Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];
        let Some(method) = methods.into_iter().find(|method| method.as_str() == named) else {
            return refuse(Code::InvalidInput, "The method is GET, POST, PUT, PATCH or DELETE.");
        };
        if self.body.as_ref().is_some_and(|body| body.len() > MAX_BODY_BYTES) {
            return refuse(Code::InvalidInput, "A body is at most 1 MiB.");
        }
        let kind = HeaderValue::from_str(self.content_type.as_deref().unwrap_or("application/json"));
        let kind = kind
            .map_err(|_| Error::new(Code::InvalidInput, "A content type is one line, such as text/plain."))?;
        let body = self.body.clone().map(|body| (kind, body));
        Ok(Request { url: Endpoint::parse(&self.url)?, method, body, allows_private })
    }

    fn count(&self) -> Result<u16> {
        let most = ChequeBook::MOST_CHEQUES;
        let count = Some(self.purchases.unwrap_or(1)).filter(|count| (1..=most).contains(count));
        count.ok_or_else(|| Error::new(Code::InvalidInput, format!("You can prepare 1 to {most} purchases.")))
    }
}

impl Agent {
    pub(crate) async fn fetch(&mut self, fetch: &Fetch, key: &str, allows_private: bool) -> Result<Outcome> {
        let (mut request, count, memo) =
            (fetch.request(allows_private)?, fetch.count()?, memo(fetch.memo.as_deref())?);
        let ceiling = match &fetch.max_price {
            Some(text) => Some(self.amount(text).await?),
            None => None,
        };
        let wish = fetch.wish()?;
        if let Some(other) = self.journal.get(key)?.filter(|it| !matches!(it.state, State::Failed { .. })) {
            return Err(key_reused(&other.what));
        }
        self.waits_for = Some(Error::new(Code::Busy, "Another call with this key is still at work."));
        let _buying = files::lock(&self.folder, &format!("purchase {key}")).await?;
        self.waits_for = None;

        let mut outstanding = None;
        if let Some(earlier) = files::load::<Purchase>(&self.purchase_file(key)?)? {
            if earlier.wish != wish {
                return Err(key_reused(&format!("buy something else from {}", earlier.seller)));
            }
            if earlier.is_served {
                return self.bought_before(key, &earlier);
            }
            match self.rpc.is_cashed(&earlier.cheque).await? {
                (true, _) => return self.bought_before(key, &earlier),
                (false, now) if now < earlier.cheque.book.valid_before => {
                    outstanding = Some((earlier.cheque, now))
                }
                _ => {}
            }
        }

        let page = request.follow().await?;
        if page.status != PAYMENT_REQUIRED {
            let outcome = unpaid(page, &request);
            return Ok(match (outstanding, outcome.error.clone()) {
                (None, _) => outcome,
                (Some((cheque, _)), None) => outcome.and(&risk_of(&cheque)),
                (_, Some(error)) => {
                    Outcome { response: outcome.response, ..self.purchase_interrupted(key, error) }
                }
            });
        }
        let demand = Demand::read(page.header("payment-required"), &page.body)?;
        let offer = self.choose_offer(&demand, ceiling.as_ref()).await?;
        let seller = request.url.to_string();
        let cheque = match outstanding {
            Some((cheque, now)) => {
                let book = &cheque.book;
                let fits = (book.payee, &book.each) == (offer.payee, &offer.price);
                if !fits || book.valid_before.duration_since(now) < TIME_TO_CASH {
                    return refuse(
                        Code::InFlight,
                        "This purchase's cheque is no use now, but has yet to expire.",
                    );
                }
                cheque
            }
            None => {
                let memo = if memo.as_str().is_empty() { seller_as_memo(&request)? } else { memo };
                match self
                    .draw_cheque(Order { key, offer: &offer, count, seller: seller.clone(), memo })
                    .await?
                {
                    Ok(cheque) => cheque,
                    Err(outcome) => return Ok(Outcome { price: Some((&offer.price).into()), ..outcome }),
                }
            }
        };
        let purchase = Purchase { wish, seller, cheque, is_served: false };
        self.buy(key, purchase, &request, (&demand, &offer)).await
    }

    async fn choose_offer(&mut self, demand: &Demand, ceiling: Option<&Amount>) -> Result<Offer> {
        if self.contracts.version() == 1 {
            return refuse(
                Code::NeedsUpgrade,
                "This account is too old to pay by x402. Ask the owner to upgrade it.",
            );
        }
        let (state, permission) = self.standing().await?;
        let assets: Vec<_> = permission.assets.iter().map(|limits| limits.asset.clone()).collect();
        let offer = demand.choose(&self.catalog, &assets, ceiling)?;
        // Writing a cheque moves nothing, so the account wouldn't notice.
        let held = state.balances.get(&offer.price.asset.address).copied().flatten();
        if let Some(held) = held.filter(|held| *held < offer.price.units) {
            let message = format!(
                "The seller asks {}, and the account holds {}.",
                offer.price,
                offer.price.asset.amount(held)
            );
            return refuse(Code::InsufficientFunds, message);
        }
        Ok(offer)
    }

    async fn buy(
        &self,
        key: &str,
        mut purchase: Purchase,
        request: &Request,
        deal: (&Demand, &Offer),
    ) -> Result<Outcome> {
        let (demand, offer) = deal;
        files::save(&self.purchase_file(key)?, &purchase)?;
        let page = request.send(Some(demand.payment(offer, &purchase.cheque))).await?;
        let seller = &purchase.seller;
        if !(200..300).contains(&page.status) {
            let message = match page.status {
                300..400 => {
                    format!("{seller} answered the payment with a redirect, which no payment follows.")
                }
                PAYMENT_REQUIRED => {
                    let why =
                        Demand::read(page.header("payment-required"), &page.body).map(|it| it.complaint());
                    format!(
                        "{seller} refused the payment, for the reason {}.",
                        why.unwrap_or("(not shown)".into())
                    )
                }
                status => format!("{seller} answered the payment with HTTP status {status}."),
            };
            let outcome = self.purchase_interrupted(key, Error::new(Code::SellerFailed, message));
            return Ok(Outcome { response: Some(page.response()), ..outcome });
        }
        let receipt = page.header("payment-response").or(page.header("x-payment-response"));
        let (transaction, response) =
            (receipt.and_then(settlement).map(|it| it.to_string()), page.response());
        let outcome = Outcome::new(Status::Done, format!("Bought from {seller} for {}.", offer.price));
        // What was bought is delivered even if the disk is full. A repeat then asks the chain.
        purchase.is_served = true;
        let _ =
            self.keep_reply(key, &response).and_then(|()| files::save(&self.purchase_file(key)?, &purchase));
        Ok(Outcome { transaction, price: Some((&offer.price).into()), response: Some(response), ..outcome })
    }

    fn bought_before(&self, key: &str, purchase: &Purchase) -> Result<Outcome> {
        let (price, response) =
            (&purchase.cheque.book.each, files::load(&file_for(&self.folder, REPLIES, key)?)?);
        let lost = if response.is_none() {
            " The seller's answer wasn't received, or is over a day old."
        } else {
            ""
        };
        let message = format!("An earlier call paid {} {price}.{lost}", purchase.seller);
        Ok(Outcome {
            repeated: true,
            price: Some(price.into()),
            response,
            ..Outcome::new(Status::Done, message)
        })
    }

    /// What to say of a purchase that ended in `error`.
    pub(crate) fn purchase_interrupted(&self, key: &str, error: Error) -> Outcome {
        let purchase = self.purchase_file(key).and_then(|file| files::load::<Purchase>(&file));
        match purchase {
            _ if error.is(Code::KeyReused) => error.into(),
            Ok(Some(Purchase { cheque, .. })) => Outcome::undecided(error.and(&risk_of(&cheque))),
            _ if error.is(Code::Busy) => Outcome::undecided(error),
            Ok(None) if self.book_may_be_written() => {
                Outcome::undecided(error.and("Its cheque may be written, and the seller hasn't got it yet."))
            }
            Ok(None) => error.and("Nothing was paid.").into(),
            Err(_) => error.into(),
        }
    }

    fn book_may_be_written(&self) -> bool {
        self.in_hand.as_ref().is_some_and(|key| self.may_run(key))
    }

    /// The token of a purchase that has been made.
    pub(crate) fn purchased_with(&self, key: &str) -> Option<Address> {
        let purchase: Purchase = files::load(&self.purchase_file(key).ok()?).ok()??;
        Some(purchase.cheque.book.each.asset.address)
    }

    fn keep_reply(&self, key: &str, response: &Response) -> Result<()> {
        let age = |path: &PathBuf| path.metadata().ok()?.modified().ok()?.elapsed().ok();
        for old in files::list(&self.folder, REPLIES)?.iter().filter(|path| age(path) > Some(REPLIES_LAST)) {
            private_file::remove(old)?;
        }
        files::save(&file_for(&self.folder, REPLIES, key)?, response)
    }

    fn purchase_file(&self, key: &str) -> Result<PathBuf> {
        file_for(&self.folder, PURCHASES, key)
    }
}

fn risk_of(cheque: &Cheque) -> String {
    let (price, until) = (&cheque.book.each, cheque.book.valid_before.strftime("%H:%M:%S UTC"));
    format!("The seller has a cheque for {price}, which it can cash until {until}.")
}

fn unpaid(page: Page, request: &Request) -> Outcome {
    let message =
        format!("{} answered with HTTP status {}, and asked for no payment.", request.url, page.status);
    let outcome = if page.status < 400 {
        Outcome::new(Status::Done, message)
    } else {
        Error::new(Code::SellerFailed, message).into()
    };
    Outcome { response: Some(page.response()), ..outcome }
}

/// Only the host, since the rest of a URL may hold a credential.
fn seller_as_memo(request: &Request) -> Result<Memo> {
    memo(Some(&format!("A purchase from {:.253}", request.url.to_string())))
}
