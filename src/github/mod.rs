//! GitHub's REST and GraphQL APIs, through octocrab.
