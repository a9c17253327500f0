//! Checkstyle's XML, which many other linters write too.

use roxmltree::{Document, Node};

use super::diagnostic::{Diagnostic, severity};

/// The error says what is wrong with the file, and quotes nothing of it.
pub fn read(xml: &str) -> Result<Vec<Diagnostic>, String> {
    let document = Document::parse(xml).map_err(|error| format!("its XML is broken at line {}", error.pos().row))?;
    let root = document.root_element();
    if !root.has_tag_name("checkstyle") {
        return Err("it is XML, but not Checkstyle's".into());
    }
    Ok(root.descendants().filter(|node| node.has_tag_name("error")).filter_map(diagnostic).collect())
}

fn diagnostic(error: Node) -> Option<Diagnostic> {
    let attribute = |name| error.attribute(name).unwrap_or_default();
    (attribute("severity") != "ignore").then_some(Diagnostic {
        path: error.parent()?.attribute("name")?.into(),
        line: attribute("line").parse().ok()?,
        rule: attribute("source").into(),
        severity: severity(attribute("severity")),
        message: attribute("message").into(),
        help: String::new(),
    })
}
