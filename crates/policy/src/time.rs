//! Expiry, active hours and durations.

use std::fmt;

use aegis_codes::Code;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::error::{InputError, Result, quoted, refuse};
use crate::number::is_digits;
use crate::secret::refuse_secret;

const MINUTE: u32 = 60;
const HOUR: u32 = 60 * MINUTE;
pub(crate) const DAY: u32 = 24 * HOUR;
pub(crate) const DEFAULT_EXPIRY: &str = "30d";

/// Reads when a permission ends: `2027-06-30` (as that UTC day begins), a time with its offset, `30d`
/// or `12h`. It must be after `now`.
pub fn parse_expiry(text: &str, now: Timestamp) -> Result<Timestamp> {
    refuse_secret(text)?;
    let text = text.trim();
    if text.is_empty() {
        return refuse(Code::ExpiryMissing, "Say when the permission ends, like 30d or 2027-06-30.");
    }
    let second = match parse_duration(text) {
        Some(seconds) => now.as_second().saturating_add(i64::from(seconds)),
        None => parse_instant(text)?.as_second(),
    };
    expiry_at(second, now)
}

pub(crate) fn expiry_at(second: i64, now: Timestamp) -> Result<Timestamp> {
    let expiry = Timestamp::from_second(second)
        .map_err(|_| InputError::new(Code::ExpiryInvalid, "This is too far away. Choose an earlier date."))?;
    if expiry <= now {
        return refuse(Code::ExpiryPast, format!("{} is in the past. Choose a later time.", in_utc(expiry)));
    }
    Ok(expiry)
}

fn parse_instant(text: &str) -> Result<Timestamp> {
    let date = text.split(['T', 't', ' ']).next().unwrap_or_default();
    let parts: Vec<usize> =
        date.split(['-', '/', '.']).map(|part| if is_digits(part) { part.len() } else { 0 }).collect();
    if matches!(parts[..], [1 | 2, 1 | 2, 2 | 4]) {
        return refuse(
            Code::ExpiryAmbiguous,
            format!("In {}, day and month could be either way round. Write it as YYYY-MM-DD.", quoted(text)),
        );
    }
    if parts == [4, 2, 2] {
        let time = text.strip_prefix(date).unwrap_or_default();
        let date = date.replace(['/', '.'], "-");
        let time = if time.is_empty() { "T00:00:00Z".into() } else { time.replace(" UTC", "Z") };
        if let Ok(instant) = format!("{date}{time}").parse() {
            return Ok(instant);
        }
        if format!("{date}{time}Z").parse::<Timestamp>().is_ok() {
            return refuse(
                Code::ExpiryAmbiguous,
                format!("{} has no time zone. Add Z for UTC, or an offset like +02:00.", quoted(text)),
            );
        }
        return refuse(Code::ExpiryInvalid, format!("There is no such date or time as {}.", quoted(text)));
    }
    refuse(
        Code::ExpiryInvalid,
        format!(
            "Can't read {} as an expiry. Write 30d, 12h, 2027-06-30 or 2027-06-30T00:00:00+02:00.",
            quoted(text)
        ),
    )
}

/// Seconds in a whole number of one unit. A bare `m` is not a unit: minutes or months?
fn parse_duration(text: &str) -> Option<u32> {
    let (count, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let unit = match unit.trim().to_ascii_lowercase().as_str() {
        "s" | "second" | "seconds" => 1,
        "min" | "minute" | "minutes" => MINUTE,
        "h" | "hour" | "hours" => HOUR,
        "d" | "day" | "days" => DAY,
        "w" | "week" | "weeks" => 7 * DAY,
        _ => return None,
    };
    count.parse::<u32>().ok()?.checked_mul(unit)
}

/// How old a feed's price may be: seconds, or a duration such as `25h`.
pub(crate) fn parse_max_age(text: &str) -> Result<u32> {
    refuse_secret(text)?;
    let text = text.trim();
    match text.parse().ok().or_else(|| parse_duration(text)) {
        Some(seconds) if (1..=7 * DAY).contains(&seconds) => Ok(seconds),
        _ => refuse(
            Code::FeedAgeInvalid,
            "Say how old the feed's price may be, up to 7 days: seconds, or a duration like 30min or 25h.",
        ),
    }
}

/// In the largest unit that is exact; it parses back.
pub(crate) fn duration_in_words(seconds: u32) -> String {
    let (size, unit) = [(DAY, "day"), (HOUR, "hour"), (MINUTE, "minute")]
        .into_iter()
        .find(|(size, _)| seconds.is_multiple_of(*size))
        .unwrap_or((1, "second"));
    let count = seconds / size;
    format!("{count} {unit}{}", if count == 1 { "" } else { "s" })
}

/// `30 June 2027, 00:00 UTC`.
pub(crate) fn in_utc(time: Timestamp) -> String {
    time.strftime("%-d %B %Y, %H:%M UTC").to_string()
}

/// `30 June 2027, 02:00 local time (UTC+02:00)`.
pub(crate) fn in_local_time(time: Timestamp, zone: &TimeZone) -> String {
    time.to_zoned_datetime(zone.clone()).strftime("%-d %B %Y, %H:%M local time (UTC%:z)").to_string()
}

/// The part of each UTC day in which the agent may act. It may run over midnight.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActiveHours {
    /// The first second of the day at which it may.
    pub from: u32,
    /// The first second at which it may not; up to 86,400.
    pub until: u32,
}

impl ActiveHours {
    pub(crate) fn new(from: u32, until: u32) -> Result<Self> {
        if from % DAY == until % DAY {
            return refuse(
                Code::HoursAmbiguous,
                "The hours start and end at the same time, which could mean always or never. For all day, set no \
                 active hours.",
            );
        }
        Ok(Self { from: from % DAY, until })
    }

    /// Whether the agent may act at this second of the day.
    pub fn contains(self, second: u32) -> bool {
        if self.from < self.until {
            (self.from..self.until).contains(&second)
        } else {
            second >= self.from || second < self.until
        }
    }

    /// The same hours on a clock in `zone`, as of `now`.
    pub(crate) fn in_local_time(self, now: Timestamp, zone: &TimeZone) -> String {
        let offset = zone.to_offset(now).seconds().rem_euclid(DAY.cast_signed()).cast_unsigned();
        let local = |second: u32| time_of_day((second % DAY + offset) % DAY);
        format!("{} to {} local time", local(self.from), local(self.until))
    }
}

impl fmt::Display for ActiveHours {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {} UTC", time_of_day(self.from), time_of_day(self.until))
    }
}

/// Reads `8:00`, `08:00` or `08:00:30` as a second of the day; `24:00` is its end.
pub(crate) fn parse_time_of_day(text: &str) -> Result<u32> {
    refuse_secret(text)?;
    let field =
        |part: &str| (matches!(part.len(), 1 | 2) && is_digits(part)).then(|| part.parse::<u32>().ok())?;
    let fields: Option<Vec<u32>> = text.trim().splitn(4, ':').map(field).collect();
    let second = match fields.as_deref() {
        Some(&[hour, minute @ 0..60]) => Some(hour * HOUR + minute * MINUTE),
        Some(&[hour, minute @ 0..60, second @ 0..60]) => Some(hour * HOUR + minute * MINUTE + second),
        _ => None,
    };
    second.filter(|second| *second <= DAY).ok_or_else(|| {
        InputError::new(Code::HoursInvalid, "Write a time in UTC on the 24-hour clock, like 08:00 or 18:30.")
    })
}

pub(crate) fn time_of_day(second: u32) -> String {
    let (hour, minute) = (second / HOUR, second % HOUR / MINUTE);
    match second % MINUTE {
        0 => format!("{hour:02}:{minute:02}"),
        second => format!("{hour:02}:{minute:02}:{second:02}"),
    }
}
