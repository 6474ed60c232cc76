//! The calendar periods that budgets count in.

use std::ops::Range;

use jiff::tz::Offset;
use jiff::{Timestamp, ToSpan};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A calendar period in UTC. Weeks start on Monday. They order as the contracts number them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Period {
    /// One transaction, with a batch summed.
    Action,
    Hour,
    Day,
    Week,
    Month,
}

impl Period {
    pub const ALL: [Self; 5] = [Self::Action, Self::Hour, Self::Day, Self::Week, Self::Month];

    /// From the first second of the period that holds `time`, to the first of the next. None for an action,
    /// and where the calendar ends.
    pub fn around(self, time: Timestamp) -> Option<Range<Timestamp>> {
        let clock = Offset::UTC.to_datetime(time);
        let midnight = clock.start_of_day();
        let (start, length) = match self {
            Self::Action => return None,
            Self::Hour => (clock.date().at(clock.hour(), 0, 0, 0), 1.hour()),
            Self::Day => (midnight, 1.day()),
            Self::Week => {
                (midnight.checked_sub(clock.weekday().to_monday_zero_offset().days()).ok()?, 1.week())
            }
            Self::Month => (midnight.first_of_month(), 1.month()),
        };
        let end = start.checked_add(length).ok()?;
        Some(Offset::UTC.to_timestamp(start).ok()?..Offset::UTC.to_timestamp(end).ok()?)
    }

    /// How many periods the time from `first` to `last` reaches into, with both ends counted.
    pub(crate) fn touched(self, first: Timestamp, last: Timestamp) -> Option<u64> {
        let number = |time: Timestamp| {
            let hour = time.as_second().div_euclid(3600);
            let date = Offset::UTC.to_datetime(time);
            match self {
                Self::Action => None,
                Self::Hour => Some(hour),
                Self::Day => Some(hour.div_euclid(24)),
                // 1970 began on a Thursday.
                Self::Week => Some((hour.div_euclid(24) + 3).div_euclid(7)),
                Self::Month => Some(i64::from(date.year()) * 12 + i64::from(date.month())),
            }
        };
        Some(number(last)?.abs_diff(number(first)?) + 1)
    }

    /// The most periods of this kind that one `other` can reach into. Time sets no bound on actions.
    pub(crate) fn most_in(self, other: Self) -> Option<u64> {
        match (self, other) {
            (_, Self::Action) => Some(1),
            (Self::Action, _) => None,
            (Self::Hour, Self::Day) => Some(24),
            (Self::Hour, Self::Week) => Some(7 * 24),
            (Self::Hour, Self::Month) => Some(31 * 24),
            (Self::Day, Self::Week) => Some(7),
            (Self::Day, Self::Month) => Some(31),
            (Self::Week, Self::Month) => Some(6),
            (Self::Month, Self::Week) => Some(2),
            _ => Some(1),
        }
    }

    /// What follows an amount: "at a time", "an hour", "a month".
    pub fn words(self) -> &'static str {
        match self {
            Self::Action => "at a time",
            Self::Hour => "an hour",
            Self::Day => "a day",
            Self::Week => "a week",
            Self::Month => "a month",
        }
    }

    pub(crate) fn label(self) -> String {
        if self == Self::Action { self.words().into() } else { format!("{} (UTC)", self.words()) }
    }

    /// As in a policy file.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Action => "maxPerTx",
            Self::Hour => "maxHourly",
            Self::Day => "maxDaily",
            Self::Week => "maxWeekly",
            Self::Month => "maxMonthly",
        }
    }
}
