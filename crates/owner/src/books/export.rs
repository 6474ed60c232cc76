//! Activity as a file, written a page at a time.

use std::path::Path;

use aegis_codes::Code;
use aegis_store::private_file::NewFile;
use jiff::Timestamp;
use serde_json::json;

use super::Books;
use crate::error::{Failure, Result};
use crate::records::MAX_PAGE_ROWS;
use crate::request::replacing;
use crate::{ActivityEntry, ActivityFilter, ExportFormat, HistoryGap};

/// Excel reads a file as UTF-8 only after a byte order mark.
const CSV_HEADER: &str = "\u{feff}time,agent,network,kind,what,description,amount,symbol,asset,amount2,symbol2,asset2,\
    party,party_label,transaction,link,memo\r\n";
const GAP: &str = "gap";
/// A spreadsheet takes a cell that starts with one of these for a formula.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

impl Books {
    pub(crate) async fn export_activity(
        &self,
        filter: &ActivityFilter,
        format: ExportFormat,
        path: &Path,
        replace: bool,
    ) -> Result<usize> {
        let (mut file, mut filter, mut count) = (NewFile::begin(path)?, filter.clone(), 0);
        file.append(if format == ExportFormat::Csv { CSV_HEADER } else { "[" }.as_bytes())?;
        let gaps = self.history_gaps(&filter).await?;
        file.append(&match format {
            ExportFormat::Csv => csv_gaps(&gaps).map_err(export_failed)?,
            ExportFormat::Json => json_lines(&gaps.iter().map(gap_row).collect::<Vec<_>>(), 0)?,
        })?;
        loop {
            let (rows, next) = self.entries(&filter, MAX_PAGE_ROWS).await?;
            file.append(&match format {
                ExportFormat::Csv => csv_lines(&rows).map_err(export_failed)?,
                ExportFormat::Json => json_lines(&rows, gaps.len() + count)?,
            })?;
            count += rows.len();
            filter.before = next;
            if filter.before.is_none() {
                break;
            }
        }
        if format == ExportFormat::Json {
            file.append(b"\n]\n")?;
        }
        file.finish(replacing(replace))?;
        Ok(count)
    }
}

fn export_failed(error: csv::Error) -> Failure {
    Failure::new(Code::ExportFailed, error.to_string())
}

/// It has no amounts, so that a sum over the file counts only what was read.
fn gap_row(gap: &HistoryGap) -> serde_json::Value {
    json!({
        "time": time_of(gap), "agent": gap.agent, "network": gap.network, "kind": GAP, "what": GAP,
        "text": gap.to_string(), "party": null, "amounts": [], "transaction": null, "link": null, "memo": null, "gap": gap,
    })
}

fn time_of(gap: &HistoryGap) -> String {
    gap.until.clone().unwrap_or_else(|| Timestamp::now().strftime("%FT%TZ").to_string())
}

fn csv_gaps(gaps: &[HistoryGap]) -> csv::Result<Vec<u8>> {
    let mut writer = csv_writer();
    for gap in gaps {
        let cells =
            [&time_of(gap), gap.agent.as_str(), &gap.network, GAP, GAP, &gap.to_string()].map(as_text);
        let blanks = std::iter::repeat(String::new());
        writer.write_record(cells.into_iter().chain(blanks).take(CSV_HEADER.split(',').count()))?;
    }
    writer.into_inner().map_err(|error| error.into_error().into())
}

fn csv_writer() -> csv::Writer<Vec<u8>> {
    csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new())
}

fn json_lines(rows: &[impl serde::Serialize], written: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for (number, row) in (written..).zip(rows) {
        bytes.extend(if number == 0 { "\n" } else { ",\n" }.as_bytes());
        serde_json::to_writer(&mut bytes, row)?;
    }
    Ok(bytes)
}

fn csv_lines(rows: &[ActivityEntry]) -> csv::Result<Vec<u8>> {
    let mut writer = csv_writer();
    for ActivityEntry { row, memo } in rows {
        let kind = format!("{:?}", row.kind).to_lowercase();
        let amount = |index: usize| {
            row.amounts
                .get(index)
                .map_or([""; 3], |it| [&it.number, &it.symbol, &it.asset].map(String::as_str))
        };
        let party =
            row.party.as_ref().map_or([""; 2], |it| [&it.address, it.label.as_deref().unwrap_or_default()]);
        let described =
            [row.text.as_str(), party.into_iter().rfind(|it| !it.is_empty()).unwrap_or_default()].join(" ");
        let start = [
            &row.time,
            row.agent.as_deref().unwrap_or_default(),
            &row.network,
            &kind,
            &row.what,
            described.trim(),
        ];
        let end = [&row.transaction, &row.link, memo].map(|it| it.as_deref().unwrap_or_default());
        writer.write_record(
            start.into_iter().chain(amount(0)).chain(amount(1)).chain(party).chain(end).map(as_text),
        )?;
    }
    writer.into_inner().map_err(|error| error.into_error().into())
}

/// Some spreadsheets split at semicolons, so what follows one may begin a cell too.
fn as_text(cell: &str) -> String {
    let guard = |part: &str| {
        let is_formula =
            part.trim_start_matches(|it: char| it.is_whitespace() || it == '"').starts_with(FORMULA_STARTS);
        if is_formula { format!("'{part}") } else { part.to_owned() }
    };
    cell.split(';').map(guard).collect::<Vec<_>>().join(";")
}
