//! The reasoning in a Chat reply. A host that sends it wants it back with that reply, in the same form.

use serde_json::Value;

use super::decoder::{Object, append, check_room, list, string};
use crate::outside::llm::fault::Fault;

#[derive(Default)]
pub struct Reasoning {
    /// DeepSeek's form, which must return even if it is empty.
    content: Option<String>,
    /// OpenRouter's form.
    details: Vec<Object>,
    /// LiteLLM's form of Claude's thinking.
    blocks: Vec<Object>,
}

impl Reasoning {
    pub fn take_in(&mut self, delta: &Value) -> Result<(), Fault> {
        if let Some(piece) = delta["reasoning_content"].as_str() {
            self.content.get_or_insert_default().push_str(piece);
        }
        for (name, blocks) in [("reasoning_details", &mut self.details), ("thinking_blocks", &mut self.blocks)] {
            list(&delta[name]).iter().filter_map(Value::as_object).try_for_each(|piece| join(blocks, piece))?;
        }
        Ok(())
    }

    pub fn add_to(self, message: &mut Value) {
        if let Some(content) = self.content {
            message["reasoning_content"] = content.into();
        }
        for (name, blocks) in [("reasoning_details", self.details), ("thinking_blocks", self.blocks)] {
            if !blocks.is_empty() {
                message[name] = blocks.into();
            }
        }
    }
}

/// A block is streamed in pieces, and its signature covers the whole.
fn join(blocks: &mut Vec<Object>, piece: &Object) -> Result<(), Fault> {
    let has = |block: &Object, key| block.get(key).is_some_and(|value| !string(value).is_empty());
    let continues = |last: &&mut Object| {
        let is_next_thought = has(last, "signature") && has(piece, "thinking");
        let is_alike = ["type", "index"].iter().all(|key| last.get(*key) == piece.get(*key));
        is_alike && !is_next_thought && !piece.contains_key("data")
    };
    let Some(last) = blocks.last_mut().filter(continues) else {
        check_room(blocks)?;
        blocks.push(piece.clone());
        return Ok(());
    };
    // LiteLLM repeats the whole thought beside its signature.
    if has(piece, "signature") && last.get("thinking") == piece.get("thinking") {
        last.remove("thinking");
    }
    for key in ["text", "summary", "thinking", "signature"] {
        if let Some(text) = piece.get(key).and_then(Value::as_str) {
            append(last, key, text);
        }
    }
    Ok(())
}
