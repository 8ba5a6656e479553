//! Evaluates the C expression with which a gettext catalogue chooses a plural form.

/// The binary operators, from the loosest to the tightest.
const LEVELS: [&[&str]; 5] = [
    &["||"],
    &["&&"],
    &["==", "!="],
    &["<=", ">=", "<", ">"],
    &["%"],
];

/// The index of the form for a number, or `None` if the rule is malformed.
pub fn form(rule: &str, number: u64) -> Option<usize> {
    let mut parser = Parser { rest: rule, number };
    let value = parser.conditional()?;
    (parser.rest.trim().is_empty()).then_some(value as usize)
}

struct Parser<'a> {
    rest: &'a str,
    number: u64,
}

impl Parser<'_> {
    fn take(&mut self, token: &str) -> Option<()> {
        self.rest = self.rest.trim_start().strip_prefix(token)?;
        Some(())
    }

    fn conditional(&mut self) -> Option<u64> {
        let condition = self.binary(0)?;
        if self.take("?").is_none() {
            return Some(condition);
        }
        let then = self.conditional()?;
        self.take(":")?;
        let otherwise = self.conditional()?;
        Some(if condition != 0 { then } else { otherwise })
    }

    fn binary(&mut self, level: usize) -> Option<u64> {
        let Some(operators) = LEVELS.get(level) else {
            return self.operand();
        };
        let mut left = self.binary(level + 1)?;
        while let Some(&operator) = operators.iter().find(|it| self.take(it).is_some()) {
            let right = self.binary(level + 1)?;
            left = match operator {
                "||" => (left != 0 || right != 0).into(),
                "&&" => (left != 0 && right != 0).into(),
                "==" => (left == right).into(),
                "!=" => (left != right).into(),
                "<=" => (left <= right).into(),
                ">=" => (left >= right).into(),
                "<" => (left < right).into(),
                ">" => (left > right).into(),
                _ => left.checked_rem(right)?,
            };
        }
        Some(left)
    }

    fn operand(&mut self) -> Option<u64> {
        if self.take("n").is_some() {
            return Some(self.number);
        }
        if self.take("(").is_some() {
            let value = self.conditional()?;
            return self.take(")").map(|()| value);
        }
        let text = self.rest.trim_start();
        self.rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        text[..text.len() - self.rest.len()].parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn polish_has_three_forms() {
        let rule = "(n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2)";
        let forms = [1, 2, 5, 12, 22, 101].map(|number| form(rule, number).unwrap());
        assert_eq!(forms, [0, 1, 2, 2, 1, 2]);
        assert_eq!(
            [form("n ?", 1), form("n % 0", 1), form("n n", 1)],
            [None; 3]
        );
    }
}
