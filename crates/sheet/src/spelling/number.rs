//! Numbers with either decimal mark, and with or without groups of thousands.

/// The sign between a number's whole part and its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    pub(crate) fn sign(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }

    pub(crate) fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }
}

/// A number, and what its spelling shows.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Number {
    /// Never NaN, which is a missing value.
    pub value: f64,
    /// The decimal mark that was assumed, if the text has one.
    pub mark: Option<DecimalMark>,
    /// The mark might separate thousands instead, as in `1,234`.
    pub may_be_thousands: bool,
}

impl Number {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        if let Ok(value) = text.parse::<f64>() {
            let mark = text.contains('.').then_some(DecimalMark::Point);
            let may_be_thousands = mark.is_some() && is_grouped(text, &['.']);
            return (!value.is_nan()).then_some(Self { value, mark, may_be_thousands });
        }
        if let Some(positive) = text.strip_prefix('−').filter(|rest| !rest.starts_with('−')) {
            return Self::parse(&format!("-{positive}"));
        }
        if !text.ends_with(|last: char| last.is_ascii_digit()) {
            return None;
        }
        Self::parse_with(text, DecimalMark::Comma)
            .or_else(|| Self::parse_with(text, DecimalMark::Point))
    }

    fn parse_with(text: &str, mark: DecimalMark) -> Option<Self> {
        let gaps = [mark.other().sign(), ' ', '\u{a0}', '\u{202f}', '\'', '’'];
        let whole = text.split(mark.sign()).next()?;
        let fraction = &text[whole.len()..];
        if fraction.contains(gaps) || whole.contains(gaps) && !is_grouped(whole, &gaps) {
            return None;
        }
        let digits = text.chars().filter(|sign| !gaps.contains(sign));
        let plain: String = digits.map(|sign| if sign == ',' { '.' } else { sign }).collect();
        Some(Self {
            value: plain.parse().ok()?,
            mark: (!fraction.is_empty()).then_some(mark),
            may_be_thousands: !fraction.is_empty() && is_grouped(text, &[mark.sign()]),
        })
    }
}

/// Whether `text` is one to three digits, and then groups of three with `gaps` between.
fn is_grouped(text: &str, gaps: &[char]) -> bool {
    let all_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = text.trim_start_matches(['-', '+']).split(gaps);
    let first = groups.next().unwrap_or_default();
    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && all_digits(first)
        && groups.all(|group| group.len() == 3 && all_digits(group))
}
