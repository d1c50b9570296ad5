//! What an unquoted scalar means to kubectl, which reads YAML 1.1 and passes it on as JSON.

use std::borrow::Cow;

use super::ValueKind;

/// JSON numbers of a magnitude outside this range are printed with an exponent.
const PRINTED_IN_FULL: std::ops::Range<f64> = 1e-6..1e21;
/// An integer of up to this many digits fits in 64 bits.
const SAFE_DIGITS: usize = 18;

/// `.inf` or `.nan`, which JSON cannot carry.
pub(super) struct NotFinite;

/// A quick test that rules out most scalars from being anything but a string.
#[inline(always)]
pub(super) fn may_be_typed(written: &[u8]) -> bool {
    match written.first() {
        None | Some(b'0'..=b'9' | b'+' | b'-' | b'.' | b'~') => true,
        Some(b'y' | b'Y' | b'o' | b'O') => written.len() <= "yes".len(),
        Some(b'n' | b'N') => written.len() <= "no".len() || written.eq_ignore_ascii_case(b"null"),
        Some(b't' | b'T') => written.eq_ignore_ascii_case(b"true"),
        Some(b'f' | b'F') => written.eq_ignore_ascii_case(b"false"),
        _ => false,
    }
}

/// The kind of an unquoted scalar, and its text as JSON would spell it.
pub(super) fn resolve(written: &str) -> Result<(ValueKind, Cow<'_, str>), NotFinite> {
    Ok(match written {
        "" | "~" | "null" | "Null" | "NULL" => (ValueKind::Null, "".into()),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            (ValueKind::Bool, "true".into())
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            (ValueKind::Bool, "false".into())
        }
        ".nan" | ".NaN" | ".NAN" | ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF"
        | "-.inf" | "-.Inf" | "-.INF" => return Err(NotFinite),
        _ => number(written).unwrap_or((ValueKind::String, written.into())),
    })
}

fn number(written: &str) -> Option<(ValueKind, Cow<'_, str>)> {
    let is_decimal =
        written.len() <= SAFE_DIGITS && written.bytes().all(|byte| byte.is_ascii_digit());
    // A leading zero would make it octal.
    if is_decimal && (written == "0" || !written.starts_with('0')) {
        return Some((ValueKind::Int, written.into()));
    }

    let is_numeric = |byte: u8| {
        byte.is_ascii_hexdigit()
            || matches!(byte.to_ascii_lowercase(), b'x' | b'o' | b'_' | b'+' | b'-' | b'.')
    };
    if !written.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c))
        || !written.bytes().all(is_numeric)
    {
        return None;
    }

    let digits: Cow<'_, str> =
        if written.contains('_') { written.replace('_', "").into() } else { written.into() };
    if let Some(integer) = integer(&digits) {
        return Some((ValueKind::Int, integer.to_string().into()));
    }

    let float = digits.parse::<f64>().ok().filter(|float| float.is_finite())?;
    // The JSON that kubectl sends has `1` for `1.0`, so a whole float counts as an integer.
    Some(if float == 0.0 {
        (ValueKind::Int, "0".into())
    } else if !PRINTED_IN_FULL.contains(&float.abs()) {
        (ValueKind::Float, format!("{float:e}").into())
    } else if float.fract() == 0.0 && float.abs() < i64::MAX as f64 {
        (ValueKind::Int, float.to_string().into())
    } else {
        (ValueKind::Float, float.to_string().into())
    })
}

/// An integer as Go spells them, within the range of its signed and unsigned 64-bit types.
fn integer(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    // `from_str_radix` would take a second sign.
    if digits.starts_with('+') {
        return None;
    }
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok()?);
    let value = if text.starts_with('-') { -magnitude } else { magnitude };
    if value >= i128::from(i64::MIN) { Some(value) } else { None }
}
