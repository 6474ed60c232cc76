//! The agent's books of cheques. Writing one is an action like any other: judged, billed and held as a payment.

use std::path::PathBuf;

use aegis_chain::{Cheque, ChequeBook};
use aegis_codes::Code;
use aegis_policy::Memo;
use aegis_store::private_file;
use alloy::primitives::{B256, U256};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::offer::Offer;
use crate::act::{Action, Begun};
use crate::agent::Agent;
use crate::error::{Error, Result};
use crate::files::{self, file_for};
use crate::journal::State;
use crate::outcome::{Outcome, Status};

const BOOKS: &str = "books";
/// For the book to be mined, on top of the time that the seller wants.
const TIME_TO_WRITE: u64 = 120;
const PREPAID_LASTS: u64 = 30 * 60;
/// A facilitator refuses a cheque that is about to expire.
pub(super) const TIME_TO_CASH: SignedDuration = SignedDuration::from_secs(20);

#[derive(Debug, Deserialize, Serialize)]
struct Stock {
    book: ChequeBook,
    /// The keys of the purchases that its cheques went to, in order.
    given_to: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Order<'a> {
    pub(super) key: &'a str,
    pub(super) offer: &'a Offer,
    pub(super) count: u16,
    pub(super) seller: String,
    pub(super) memo: Memo,
}

impl Stock {
    fn key(&self) -> String {
        format!("cheques {:.18}", self.book.anchor().to_string())
    }

    /// The one that this purchase was given before a crash, or else the next. `None` if there are no more.
    fn cheque_for(&self, purchase: &str) -> Option<Cheque> {
        let place = self.given_to.iter().position(|key| key == purchase).unwrap_or(self.given_to.len());
        let number = u16::try_from(place + 1).ok().filter(|number| *number <= self.book.count)?;
        Some(Cheque { book: self.book.clone(), number })
    }
}

impl Agent {
    /// One that no purchase has had, or else the outcome that keeps a book from being written.
    pub(super) async fn draw_cheque(&mut self, order: Order<'_>) -> Result<Result<Cheque, Outcome>> {
        let _drawing = files::lock(&self.folder, "cheques").await?;
        let (now, mut unfinished) = (self.rpc.now().await?, None);
        let mut stocks = Vec::new();
        for path in files::list(&self.folder, BOOKS)? {
            let Some(stock) = files::load::<Stock>(&path)? else { continue };
            if stock.book.valid_before.duration_since(now) < TIME_TO_CASH {
                private_file::remove(&path)?;
            } else if (stock.book.payee, &stock.book.each) == (order.offer.payee, &order.offer.price) {
                stocks.push(stock);
            }
        }
        stocks.sort_by_key(|stock| !stock.given_to.iter().any(|key| key == order.key));
        for stock in stocks {
            let Some((cheque, record)) = stock.cheque_for(order.key).zip(self.journal.get(&stock.key())?)
            else {
                continue;
            };
            match record.state {
                // A freeze ends a book.
                State::Done { .. } | State::Unknown if self.rpc.would_cash(&cheque).await? => {
                    return self.tear_out(stock, order.key).map(Ok);
                }
                State::Unsent if stock.book.count != order.count => {}
                State::Sent | State::Unsent | State::Unknown => unfinished = Some(stock),
                _ => {}
            }
        }
        let (stock, key) = (unfinished.map_or_else(|| self.new_stock(&order, now), Ok)?, order.key);
        files::save(&self.stock_file(&stock)?, &stock)?;
        let outcome = self.write_book(&stock, order).await?;
        if outcome.status == Status::Done {
            return self.tear_out(stock, key).map(Ok);
        }
        if !self.may_run(&stock.key()) {
            private_file::remove(&self.stock_file(&stock)?)?;
        }
        Ok(Err(outcome))
    }

    fn new_stock(&self, order: &Order<'_>, now: Timestamp) -> Result<Stock> {
        let mut seed = B256::ZERO;
        getrandom::fill(&mut seed.0)
            .map_err(|_| Error::new(Code::NoRandomness, "The system gives no random numbers."))?;
        let lasts = if order.count > 1 { PREPAID_LASTS } else { order.offer.timeout + TIME_TO_WRITE };
        let valid_before =
            Timestamp::from_second(now.as_second().saturating_add_unsigned(lasts)).unwrap_or(now);
        let (account, payee, each) = (self.account(), order.offer.payee, order.offer.price.clone());
        Ok(Stock {
            book: ChequeBook { account, payee, each, count: order.count, valid_before, seed },
            given_to: Vec::new(),
        })
    }

    async fn write_book(&mut self, stock: &Stock, order: Order<'_>) -> Result<Outcome> {
        let (book, memos) = (&stock.book, vec![order.memo]);
        let total = book.each.asset.amount(book.each.units.saturating_mul(U256::from(book.count)));
        let wish = format!("cheques for {} of {} to {}", total.units, total.asset.address, book.payee);
        let turn = match self.begin(wish, &memos, Some(&stock.key())).await? {
            Begun::Over(outcome) => return Ok(*outcome),
            Begun::Turn(turn) => *turn,
        };
        let action = Action {
            what: format!("set {total} aside for {} ({})", order.seller, book.payee),
            calls: vec![book.writing()],
            memos,
            assets: vec![total.asset.address],
            brings: None,
            asks_for_payee: true,
        };
        self.act(turn, action).await
    }

    /// It counts as given out before it is, so no two purchases share one.
    fn tear_out(&self, mut stock: Stock, purchase: &str) -> Result<Cheque> {
        let cheque = stock.cheque_for(purchase);
        let cheque = cheque.ok_or_else(|| Error::new(Code::DamagedData, "A book has no cheque left."))?;
        if usize::from(cheque.number) > stock.given_to.len() {
            stock.given_to.push(purchase.into());
            files::save(&self.stock_file(&stock)?, &stock)?;
        }
        Ok(cheque)
    }

    fn stock_file(&self, stock: &Stock) -> Result<PathBuf> {
        file_for(&self.folder, BOOKS, &stock.key())
    }
}
