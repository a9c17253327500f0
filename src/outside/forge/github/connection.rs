//! GraphQL's paged lists.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::error::Error;
use super::transport::{Transport, too_many_pages};
use crate::outside::forge::paging::MAX_PAGES;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Connection<T> {
    /// None until the first page is read.
    page_info: Option<PageInfo>,
    pub nodes: Vec<Option<T>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

impl<T> Connection<T> {
    pub fn has_more(&self) -> bool {
        self.page_info.as_ref().is_none_or(|page| page.has_next_page)
    }

    pub fn cursor(&self) -> Option<&str> {
        self.page_info.as_ref()?.end_cursor.as_deref()
    }

    pub fn append(&mut self, page: Self) {
        if self.has_more() {
            self.page_info = page.page_info;
            self.nodes.extend(page.nodes);
        }
    }

    pub fn into_nodes(self) -> impl Iterator<Item = T> {
        self.nodes.into_iter().flatten()
    }
}

impl<T: DeserializeOwned> Connection<T> {
    /// Reads the remaining pages of a node's `comments`. The query takes the variables `id` and `after`.
    pub async fn read_to_end(&mut self, api: &Transport, query: &str, node: &str) -> Result<(), Error> {
        for _ in 0..MAX_PAGES {
            if !self.has_more() {
                return Ok(());
            }
            let request = api.graphql(query, json!({"id": node, "after": self.cursor()}));
            self.append(request.send_with_retries().await?.parse_at("/data/node/comments")?);
        }
        Err(too_many_pages())
    }
}

impl<T> Default for Connection<T> {
    fn default() -> Self {
        Self { page_info: None, nodes: Vec::new() }
    }
}
