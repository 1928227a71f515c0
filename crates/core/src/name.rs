//! Names that users choose, and help with the ones they mistype.

use std::cmp::Ordering;
use std::sync::Arc;

use crate::limits::MAX_NAME_BYTES;

/// The name of a robot, team or teacher: cheap to copy.
pub type Name = Arc<str>;

/// Checks that `name` can name something, or says why not.
pub fn check_name(name: &str) -> Result<(), String> {
    if name.is_empty() {
        Err("a name cannot be empty".into())
    } else if name.len() > MAX_NAME_BYTES {
        Err(format!("a name has at most {MAX_NAME_BYTES} bytes, and this has {}", name.len()))
    } else if name.contains(char::is_control) {
        Err(format!("the name {name:?} has a control character"))
    } else {
        Ok(())
    }
}

/// Says that `name` is no known `what`, and suggests the nearest that is.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 12;
    let name: String = name.chars().take(MAX_NAME_BYTES).collect();
    let known: Vec<&str> = known.into_iter().collect();
    let lower = name.to_lowercase();
    let scored = known.iter().map(|it| (it, strsim::jaro_winkler(&lower, &it.to_lowercase())));
    let hint = match scored.max_by(|(_, a), (_, b)| a.total_cmp(b)) {
        Some((nearest, likeness)) if likeness > 0.75 || known.len() > MOST_LISTED => {
            format!("did you mean `{nearest}`?")
        }
        Some(_) => format!("expected one of `{}`", known.join("`, `")),
        None => "there are none".into(),
    };
    format!("unknown {what} `{name}`; {hint}")
}

/// Whether a robot token named `token` speaks for `robot`: `r1` does for `r1` and `r1/…`.
pub fn speaks_for(token: &str, robot: &str) -> bool {
    robot.strip_prefix(token).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Orders names as people do: `a-2` before `a-10`, and `a` before `B`.
pub fn natural_order(one: &str, other: &str) -> Ordering {
    natural_parts(one).cmp(natural_parts(other)).then_with(|| one.cmp(other))
}

/// A key for each run of digits, and for each other byte.
fn natural_parts(name: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
    let parts = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    parts.map(|part| {
        if !part[0].is_ascii_digit() {
            return (part[0].to_ascii_lowercase(), 0, &[][..]);
        }
        let digits = &part[part.iter().take_while(|&&digit| digit == b'0').count()..];
        (b'0', digits.len(), digits)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_speaks_only_for_its_own_robots() {
        assert!(speaks_for("r1", "r1") && speaks_for("r1", "r1/arm"));
        assert!(!speaks_for("r1", "r10") && !speaks_for("r1/arm", "r1"));
    }

    #[test]
    fn numbers_in_names_are_ordered_by_value_and_no_two_names_tie() {
        let ordered = ["a", "a-02", "a-2", "a-2b", "a-10", "a-99999999999999999999999", "B1", "b1"];
        let mut names = ordered;
        names.reverse();
        names.sort_by(|one, other| natural_order(one, other));
        assert_eq!(names, ordered);
    }

    #[test]
    fn a_name_may_fill_the_limit_but_not_pass_it() {
        assert!(check_name(&"x".repeat(MAX_NAME_BYTES)).is_ok());
        assert!(check_name(&"x".repeat(MAX_NAME_BYTES + 1)).is_err());
    }
}
