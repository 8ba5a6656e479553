//! Removes dead code by mark and sweep: a definition is live if live code uses its name. Scopes are
//! ignored, which can only keep too much.

use std::ops::Range;

use crate::definitions::{Clause, Role, clauses};
use crate::statements::Statement;
use crate::tokens::{Kind, Names, Token, interpolated_words};

/// With no `main` and fewer live tokens, the source is a library whose caller is elsewhere.
const MIN_SCRIPT_TOKENS: usize = 25;
/// A longer assignment with a call may do the program's work, though its value is never read.
const MAX_UNUSED_CALL_TOKENS: usize = 40;

struct Node {
    clause: Clause,
    parent: Option<usize>,
    children: Vec<usize>,
}

fn tree(tokens: &[Token], statements: &[Statement]) -> Vec<Node> {
    let mut nodes: Vec<Node> = Vec::new();
    let mut block_owners = Vec::with_capacity(statements.len());
    for statement in statements {
        let parent: Option<usize> = statement.parent.map(|parent| block_owners[parent]);
        for clause in clauses(tokens, statement) {
            let index = nodes.len();
            if let Some(parent) = parent {
                nodes[parent].children.push(index);
            }
            nodes.push(Node {
                clause,
                parent,
                children: Vec::new(),
            });
        }
        block_owners.push(nodes.len() - 1);
    }
    nodes
}

/// Keeps the assignments whose calls may have effects, as in `status = solve()`.
fn keep_effects(nodes: &mut [Node], tokens: &[Token], names: &Names) {
    let mut is_defined = vec![false; names.count()];
    for node in nodes.iter() {
        if let Role::Defines(name) = node.clause.role {
            is_defined[name as usize] = true;
        }
    }
    for Node { clause, .. } in nodes {
        let own = &tokens[clause.tokens.clone()];
        let has_effect = |pair: &[Token]| {
            let is_own_function = pair[0].name().is_some_and(|name| is_defined[name as usize]);
            pair[1].text == "(" && (is_own_function || own.len() > MAX_UNUSED_CALL_TOKENS)
        };
        let is_object = own.get(2).is_some_and(|token| token.is_keyword(&["new"]));
        if matches!(clause.role, Role::Assigns(_))
            && !is_object
            && own.windows(2).skip(1).any(has_effect)
        {
            clause.role = Role::Always;
        }
    }
}

/// Keeps each `main` with the classes around it, and returns whether there is one.
fn keep_entry_points(nodes: &mut [Node], names: &Names) -> bool {
    let entries = ["main", "Main"].map(|name| names.get(name).map(Role::Defines));
    let mut is_kept = vec![false; nodes.len()];
    // A parent comes before its children.
    for (index, node) in nodes.iter_mut().enumerate().rev() {
        is_kept[index] |= entries.contains(&Some(node.clause.role));
        if is_kept[index] {
            node.clause.role = Role::Always;
            if let Some(parent) = node.parent {
                is_kept[parent] = true;
            }
        }
    }
    is_kept.contains(&true)
}

fn mark(nodes: &[Node], tokens: &[Token], names: &Names) -> Vec<Range<usize>> {
    let mut is_live = vec![false; nodes.len()];
    let mut is_used = vec![false; names.count()];
    let mut waiting = vec![Vec::new(); names.count()];
    let mut pending =
        Vec::from_iter((0..nodes.len()).filter(|&index| nodes[index].parent.is_none()));
    while let Some(index) = pending.pop() {
        let node = &nodes[index];
        match node.clause.role {
            Role::Never => continue,
            Role::Defines(name) | Role::Assigns(name) if !is_used[name as usize] => {
                waiting[name as usize].push(index);
                continue;
            }
            _ => is_live[index] = true,
        }
        pending.extend(&node.children);
        let mut use_name = |name: u32| {
            is_used[name as usize] = true;
            pending.append(&mut waiting[name as usize]);
        };
        let type_tokens = &tokens[node.clause.type_tokens.clone()];
        for token in tokens[node.clause.tokens.clone()].iter().chain(type_tokens) {
            match token.kind {
                Kind::Name(name) => use_name(name),
                Kind::String => (interpolated_words(token.text).filter_map(|word| names.get(word)))
                    .for_each(&mut use_name),
                _ => {}
            }
        }
    }
    let live = nodes.iter().zip(is_live).filter(|(_, is_live)| *is_live);
    live.map(|(node, _)| node.clause.tokens.clone()).collect()
}

/// The tokens of each live clause, in the order of the source.
pub fn live_clauses(
    tokens: &[Token],
    statements: &[Statement],
    names: &Names,
) -> Vec<Range<usize>> {
    let mut nodes = tree(tokens, statements);
    keep_effects(&mut nodes, tokens, names);
    let has_main = keep_entry_points(&mut nodes, names);
    let live = mark(&nodes, tokens, names);
    if has_main || live.iter().map(Range::len).sum::<usize>() >= MIN_SCRIPT_TOKENS {
        return live;
    }
    keep_definitions(&mut nodes);
    mark(&nodes, tokens, names)
}

/// The tokens of every clause that could be live. Starter code defines what only a student will call.
pub fn all_clauses(tokens: &[Token], statements: &[Statement]) -> Vec<Range<usize>> {
    let clauses = statements
        .iter()
        .flat_map(|statement| clauses(tokens, statement));
    clauses
        .filter(|clause| clause.role != Role::Never)
        .map(|clause| clause.tokens)
        .collect()
}

fn keep_definitions(nodes: &mut [Node]) {
    for Node { clause, .. } in nodes {
        if let Role::Defines(_) = clause.role {
            clause.role = Role::Always;
        }
    }
}
