//! Which findings `/review dismiss PATH:LINE` names. Obeying the command and reporting on it both ask here.

use std::collections::BTreeSet;

use crate::domain::finding::Finding;

/// Why the words name nothing.
#[derive(Debug, PartialEq, Eq)]
pub enum Unnamed<'a> {
    NoSuchPlace,
    /// The places that end as the words begin.
    SeveralFiles(BTreeSet<String>),
    /// The rules of the open findings there.
    SeveralFindings(BTreeSet<&'a str>),
}

/// `words` follow `/review dismiss`. A path may lack its first folders, as long as it fits one file.
pub fn by<'a>(words: &str, findings: &[&'a Finding]) -> Result<Vec<&'a Finding>, Unnamed<'a>> {
    let words = words.trim_start_matches('`').trim_start_matches("./");
    let mut here = findings.to_vec();
    here.retain(|finding| after_place(words, finding).is_some());
    if here.iter().any(|finding| after(words, &finding.place()).is_some()) {
        here.retain(|finding| after(words, &finding.place()).is_some());
    }
    let places: BTreeSet<String> = here.iter().map(|finding| finding.place()).collect();
    if places.len() > 1 {
        return Err(Unnamed::SeveralFiles(places));
    }
    let rest = here.first().and_then(|finding| after_place(words, finding)).ok_or(Unnamed::NoSuchPlace)?;
    by_rule(rest, here)
}

/// The whole path, and then each shorter one that it ends in.
pub fn endings(path: &str) -> impl Iterator<Item = &str> {
    [path].into_iter().chain(path.match_indices('/').map(|(slash, _)| &path[slash + 1..]))
}

/// A dismissal is for good, so of several findings on one line it takes only those whose rule follows the place.
fn by_rule<'a>(rest: &str, here: Vec<&'a Finding>) -> Result<Vec<&'a Finding>, Unnamed<'a>> {
    let words = rest.split_whitespace().map(|word| word.trim_matches(['`', ',', ':', '.', '(', ')']));
    // Further on, an id may be part of the reason.
    let is_an_id = |word: &&str| here.iter().any(|finding| finding.id == *word);
    let ids: Vec<&str> = words.filter(|word| !word.is_empty()).take_while(is_an_id).collect();
    let named: Vec<&Finding> = here.iter().copied().filter(|finding| ids.contains(&finding.id.as_str())).collect();
    let open: Vec<&str> = here.iter().filter(|finding| finding.open).map(|finding| finding.id.as_str()).collect();
    match (named.is_empty(), open.len()) {
        (false, _) => Ok(named),
        (true, 0 | 1) => Ok(here),
        (true, _) => Err(Unnamed::SeveralFindings(open.into_iter().collect())),
    }
}

fn after_place<'w>(words: &'w str, finding: &Finding) -> Option<&'w str> {
    endings(&finding.place()).find_map(|place| after(words, place))
}

/// What follows the place, if the words begin with it.
fn after<'w>(words: &'w str, place: &str) -> Option<&'w str> {
    let rest = words.strip_prefix(place)?;
    let rest = rest.strip_prefix([':', '.']).unwrap_or(rest);
    (rest.is_empty() || rest.starts_with([' ', '\t', '`', ','])).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::candidate::Candidate;
    use crate::domain::severity::Severity;

    #[test]
    fn a_place_names_only_what_it_plainly_means() {
        let at =
            |id, file, line, open| Finding { line, open, ..Candidate::new(id, "errors", file, Severity::High).into() };
        let findings = [
            at("A", "src/a b.rs", Some(1), true),
            at("B", "src/mod.rs", Some(2), true),
            at("C", "web/src/mod.rs", Some(2), true),
            at("R-1", "c.rs", Some(3), true),
            at("R-10", "c.rs", Some(3), true),
            at("Closed", "d.rs", Some(4), false),
            at("D", "d.rs", Some(4), true),
            at("E", "d.rs", None, true),
        ];
        let table = [
            ("`a b.rs:1`, fine", Ok("A")),
            ("./src/mod.rs:2: fine", Ok("B")),
            ("c.rs:3 `R-10` fine", Ok("R-10")),
            ("c.rs:3 R-1, R-10", Ok("R-1 R-10")),
            ("d.rs:4 Closed", Ok("Closed")),
            ("d.rs:4 as with Closed", Ok("Closed D")),
            ("d.rs fine", Ok("E")),
            ("od.rs:2", Err(Unnamed::NoSuchPlace)),
            ("c.rs:30", Err(Unnamed::NoSuchPlace)),
            ("mod.rs:2", Err(Unnamed::SeveralFiles(["src/mod.rs:2".into(), "web/src/mod.rs:2".into()].into()))),
            ("c.rs:3 fine", Err(Unnamed::SeveralFindings(["R-1", "R-10"].into()))),
        ];
        for (words, expected) in table {
            let named = by(words, &Vec::from_iter(&findings));
            let ids = named.map(|named| Vec::from_iter(named.iter().map(|finding| finding.id.as_str())).join(" "));
            assert_eq!(ids, expected.map(String::from), "{words}");
        }
    }
}
