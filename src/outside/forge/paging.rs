//! Reads a REST list to its end, whichever way the forge tells that there is more.

use http::HeaderMap;

/// Of one list.
pub const MAX_PAGES: usize = 200;
/// The most that Gitea gives by default, and the least of any forge.
pub const SMALLEST_PAGE: usize = 50;

/// `read` takes a page's number. None if the list does not end.
pub async fn all<T, E, Read>(read: impl Fn(usize) -> Read) -> Result<Option<Vec<T>>, E>
where
    Read: Future<Output = Result<(Vec<T>, HeaderMap), E>>,
{
    let mut entries = Vec::new();
    for page in 1..=MAX_PAGES {
        let (more, headers) = read(page).await?;
        let on_page = more.len();
        entries.extend(more);
        if !has_next(&headers, page, on_page, entries.len()) {
            return Ok(Some(entries));
        }
    }
    Ok(None)
}

pub fn endless() -> String {
    format!("a list goes on for more than {MAX_PAGES} pages")
}

fn has_next(headers: &HeaderMap, page: usize, on_page: usize, so_far: usize) -> bool {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
    if let Some(links) = header("link") {
        return links.contains(r#"rel="next""#);
    }
    // Gitea's total includes entries that it then leaves out, such as other people's pending reviews.
    let total: usize = header("x-total-count").and_then(|total| total.parse().ok()).unwrap_or_default();
    so_far < total && (on_page > 0 || page * SMALLEST_PAGE < total)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_goes_on_while_a_link_or_the_total_says_so() {
        // The header, the page, its entries, all entries so far, and whether there is more.
        for (name, value, page, on_page, so_far, expected) in [
            ("link", r#"<x>; rel="next""#, 1, 100, 100, true),
            ("link", r#"<x>; rel="first""#, 2, 100, 200, false),
            ("x-other", "9", 1, 100, 100, false),
            ("x-total-count", "50", 1, 50, 50, false),
            ("x-total-count", "45", 2, 20, 40, true),
            ("x-total-count", "120", 2, 0, 50, true),
            ("x-total-count", "3", 2, 0, 2, false),
        ] {
            let headers = HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]);
            assert_eq!(has_next(&headers, page, on_page, so_far), expected, "{name}: {value}, page {page}");
        }
    }
}
