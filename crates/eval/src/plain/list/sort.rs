//! `list(SORT)`.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::{Elements, holds};
use crate::plain::{Scope, path};

pub fn run(list: &mut Elements, options: &[&str], scope: &mut dyn Scope) -> Result<(), String> {
    let (mut compare, mut case, mut order, mut function) = (None, None, None, None);
    for option in options.chunks(2) {
        let repeated = match *option {
            ["COMPARE", value @ ("STRING" | "FILE_BASENAME" | "NATURAL")] => compare.replace(value),
            ["CASE", value @ ("SENSITIVE" | "INSENSITIVE")] => case.replace(value),
            ["ORDER", value @ ("ASCENDING" | "DESCENDING")] => order.replace(value),
            ["COMPARATOR", value] => function.replace(value),
            _ => return Err(format!("`list(SORT)` has no option `{}`", option.join(" "))),
        };
        if repeated.is_some() || compare.is_some() && function.is_some() {
            return Err(format!(
                "`{}` conflicts with an earlier option of `list(SORT)`",
                option[0]
            ));
        }
    }
    let key = |element: &str| {
        let key = if compare == Some("FILE_BASENAME") { path::file_name(element) } else { element };
        if case == Some("INSENSITIVE") { key.to_ascii_lowercase() } else { key.to_owned() }
    };
    let mut keyed: Vec<_> = list.drain(..).map(|element| (key(&element), element)).collect();
    merge_sort(&mut keyed, &mut |left, right| {
        let (left, right) = if order == Some("DESCENDING") { (right, left) } else { (left, right) };
        match function {
            Some(function) => {
                let before = holds(function, &[left, right], scope)?;
                if before && holds(function, &[right, left], scope)? {
                    return Err(format!("`{function}` puts each of two elements before the other"));
                }
                Ok(before)
            }
            None if compare == Some("NATURAL") => {
                Ok(natural(left.as_bytes(), right.as_bytes()).is_lt())
            }
            None => Ok(left < right),
        }
    })?;
    list.extend(keyed.into_iter().map(|(_, element)| element));
    Ok(())
}

/// The library's sorts may panic on an inconsistent order, which a project's function can be.
fn merge_sort(
    list: &mut Vec<(String, Cow<str>)>,
    before: &mut dyn FnMut(&str, &str) -> Result<bool, String>,
) -> Result<(), String> {
    if list.len() < 2 {
        return Ok(());
    }
    let mut right = list.split_off(list.len() / 2);
    merge_sort(list, before)?;
    merge_sort(&mut right, before)?;
    let mut right = right.into_iter().peekable();
    for left in std::mem::take(list) {
        while right.peek().map_or(Ok(false), |next| before(&next.0, &left.0))? {
            list.extend(right.next());
        }
        list.push(left);
    }
    list.extend(right);
    Ok(())
}

/// The order of `strverscmp`: runs of digits are numbers, or fractions after a leading zero.
fn natural(left: &[u8], right: &[u8]) -> Ordering {
    let same = left.iter().zip(right).take_while(|(left, right)| left == right).count();
    let start = same - left[..same].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let digits =
        |text: &[u8]| text[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let zeros = |text: &[u8]| {
        text[start..start + digits(text) - 1].iter().take_while(|&&byte| byte == b'0').count()
    };
    let by_number = if digits(left) == 0 || digits(right) == 0 {
        Ordering::Equal
    } else if zeros(left) == 0 && zeros(right) == 0 {
        digits(left).cmp(&digits(right))
    } else {
        zeros(right).cmp(&zeros(left))
    };
    by_number.then(left.get(same).cmp(&right.get(same)))
}
