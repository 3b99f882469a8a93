//! Numbers as people read them.

/// 55128 as "55,128".
pub fn count(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", count(thousands), number % 1000),
    }
}

/// A share as a percentage, with a decimal only near the ends of the scale.
pub fn percent(share: impl Into<f64>) -> String {
    let percent = share.into() * 100.0;
    if percent == 0.0 || (9.95..99.0).contains(&percent) || percent >= 100.0 {
        format!("{percent:.0}%")
    } else {
        format!("{percent:.1}%")
    }
}

/// With a true minus sign, and none on zero.
pub fn decimal(value: impl Into<f64>, places: usize) -> String {
    let value = value.into();
    let digits = format!("{:.places$}", value.abs());
    let zero = digits.bytes().all(|digit| matches!(digit, b'0' | b'.'));
    if value < 0.0 && !zero { format!("−{digits}") } else { digits }
}

/// Three significant digits or so.
pub fn short(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size if !(1e-3..1e6).contains(&size) => {
            format!("{value:.1e}").replace(".0e", "e").replace('-', "−")
        }
        size if size >= 100.0 => decimal(value, 0),
        size => decimal(value, if size < 0.1 { 4 } else { 3 })
            .trim_end_matches('0')
            .trim_end_matches('.')
            .into(),
    }
}

/// A length of time, to the second.
pub fn duration(seconds: f64) -> String {
    match seconds.ceil() as u64 {
        seconds @ 0..90 => format!("{seconds} s"),
        seconds => format!("{} min", (seconds + 30) / 60),
    }
}

/// A size in bytes, as megabytes.
pub fn megabytes(bytes: f64) -> String {
    format!("{:.1} MB", (bytes / 1e5).ceil() / 10.0)
}
