//! Splits a long formula into parts between which a line may break, since browsers break none.

use crate::tree::{Element, Node, plain_text};

/// A formula of at most this many symbols stays whole.
const MAX_UNBROKEN_CHARS: usize = 40;
const BREAK_AFTER: &str = "=≠<>≤≥≈≡∈+−×⋅·∧∨∪∩⊕→⇒,;";

/// Splits a `math` element after its outermost operators.
pub fn split_formula(math: &Element) -> Option<Vec<Node>> {
    if plain_text(&math.children).chars().count() <= MAX_UNBROKEN_CHARS {
        return None;
    }
    let allows_break = |node: &Node| match node {
        Node::Element(operator) if operator.name == "mo" => {
            let symbol = plain_text(&operator.children).parse::<char>();
            symbol.is_ok_and(|symbol| BREAK_AFTER.contains(symbol))
        }
        _ => false,
    };
    let is_display = math.get("display") == Some("block");
    let element = |name, attributes, children| {
        Node::Element(Element {
            name,
            attributes,
            children,
        })
    };
    let mut parts = Vec::new();
    for part in math.children.split_inclusive(allows_break) {
        let mut children = part.to_vec();
        // An empty operand keeps the spacing of the operator that ends the part.
        children.push(element("mrow", Vec::new(), Vec::new()));
        let attributes = vec![("displaystyle", is_display.to_string())];
        parts.push(element("math", attributes, children));
    }
    Some(parts)
}
