//! The `math()` command.

use super::{Scope, misuse, number};

/// Deep enough for any real expression, and shallow enough for the stack.
const MAX_DEPTH: usize = 256;

pub fn run(args: &[&str], scope: &mut dyn Scope) -> Result<(), String> {
    let (output, value) = match *args {
        ["EXPR", output, text] | ["EXPR", output, text, "OUTPUT_FORMAT", "DECIMAL"] => {
            (output, evaluate(text)?.to_string())
        }
        ["EXPR", output, text, "OUTPUT_FORMAT", "HEXADECIMAL"] => {
            (output, format!("{:#x}", evaluate(text)?))
        }
        [form @ ("INCREMENT" | "DECREMENT"), name] => {
            let old = scope.get(name).and_then(|text| number::exact(&text));
            let old = old.ok_or_else(|| format!("`{name}` does not hold an integer"))?;
            (name, old.wrapping_add(if form == "INCREMENT" { 1 } else { -1 }).to_string())
        }
        _ => return Err(misuse("math", args)),
    };
    scope.set(output, value);
    Ok(())
}

fn evaluate(text: &str) -> Result<i64, String> {
    let mut parser = Parser { rest: text, depth: 0 };
    parser
        .expression(0)
        .and_then(|value| parser.peek().map_or(Ok(value), |_| Err("an operator is missing")))
        .map_err(|why| format!("`{text}` cannot be computed: {why}"))
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    /// The next token. CMake skips the characters that it does not know, with a warning.
    fn peek(&mut self) -> Option<&'a str> {
        let run = |bytes: &[u8], is_digit: fn(&u8) -> bool| {
            bytes.iter().take_while(|byte| is_digit(byte)).count()
        };
        loop {
            let length = match self.rest.as_bytes() {
                [b'0', b'x' | b'X', digits @ ..]
                    if digits.first().is_some_and(u8::is_ascii_hexdigit) =>
                {
                    2 + run(digits, u8::is_ascii_hexdigit)
                }
                digits @ [b'0'..=b'9', ..] => run(digits, u8::is_ascii_digit),
                [b'<', b'<', ..] | [b'>', b'>', ..] => 2,
                [first, ..] if b"+-*/%|&^~()".contains(first) => 1,
                _ => {
                    self.rest = &self.rest[self.rest.chars().next()?.len_utf8()..];
                    continue;
                }
            };
            return Some(&self.rest[..length]);
        }
    }

    fn take(&mut self) -> Option<&'a str> {
        self.peek().inspect(|token| self.rest = &self.rest[token.len()..])
    }

    /// Reads the operators that bind tighter than `floor`.
    fn expression(&mut self, floor: u8) -> Result<i64, &'static str> {
        let mut left = self.operand()?;
        while let Some(operator) = self.peek().filter(|token| precedence(token) > floor) {
            self.take();
            left = apply(operator, left, self.expression(precedence(operator))?)?;
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<i64, &'static str> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err("it is nested deeper than the limit of 256");
        }
        let value = match self.take() {
            Some("+") => self.operand()?,
            Some("-") => self.operand()?.wrapping_neg(),
            Some("~") => !self.operand()?,
            Some("(") => {
                let value = self.expression(0)?;
                self.take().filter(|&token| token == ")").ok_or("a `(` is not closed")?;
                value
            }
            Some(token) if token.starts_with(|c: char| c.is_ascii_digit()) => {
                match token.split_once(['x', 'X']) {
                    Some((_, digits)) => i64::from_str_radix(digits, 16),
                    None => token.parse(),
                }
                .map_err(|_| "a number does not fit in 64 bits")?
            }
            _ => return Err("a number is missing"),
        };
        self.depth -= 1;
        Ok(value)
    }
}

fn precedence(token: &str) -> u8 {
    match token {
        "|" => 1,
        "^" => 2,
        "&" => 3,
        "<<" | ">>" => 4,
        "+" | "-" => 5,
        "*" | "/" | "%" => 6,
        _ => 0,
    }
}

fn apply(operator: &str, left: i64, right: i64) -> Result<i64, &'static str> {
    Ok(match operator {
        "|" => left | right,
        "^" => left ^ right,
        "&" => left & right,
        "<<" => left.wrapping_shl(right as u32),
        ">>" => left.wrapping_shr(right as u32),
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        _ if right == 0 => return Err("it divides by zero"),
        "/" => left.checked_div(right).ok_or("the division overflows")?,
        _ => left.checked_rem(right).ok_or("the division overflows")?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_are_those_of_c() {
        assert_eq!(evaluate("1 + 2 * -3 << 1 | 0x1"), Ok(-9));
        assert_eq!(evaluate("7 - 2 - 010 / (2 % 3)"), Ok(0));
        assert_eq!(evaluate("0x7FFFFFFFFFFFFFFF + 1"), Ok(i64::MIN));
        assert_eq!(evaluate("'3' + 1"), Ok(4));
    }

    #[test]
    fn bad_expressions_are_refused() {
        for text in ["", " + ", "1.5", "1 / 0", "(1", "9223372036854775808", &"(".repeat(100_000)] {
            assert!(evaluate(text).is_err(), "{text}");
        }
    }
}
