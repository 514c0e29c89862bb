use kube_builders::quantity::{compare, is_valid, same_value};

#[test]
fn spellings_of_one_amount_are_the_same() {
    for (left, right) in [
        ("0.5", "500m"),
        ("1Gi", "1024Mi"),
        ("1.5Ki", "1536"),
        ("1e3", "1k"),
        ("1E", "1E18"),
        ("+01.10", "1100000u"),
        ("-0", "0Ei"),
        ("0.1n", "1n"),
        ("0.9999999999", "1"),
        ("1e-2147483648", "1n"),
        ("10e2147483646", "1e2147483647"),
    ] {
        assert!(same_value(left, right), "{left} and {right}");
    }
}

#[test]
fn amounts_are_ordered_exactly() {
    let rising = [
        "-1Ei",
        "-2",
        "-1.5",
        "-1n",
        "0",
        "1n",
        "999m",
        "1",
        "1.000000001",
        "1k",
        "1Ki",
        "9007199254740992",
        "9007199254740993",
        "1Ei",
        "1e2147483647",
    ];
    for (i, left) in rising.iter().enumerate() {
        for (j, right) in rising.iter().enumerate() {
            assert_eq!(compare(left, right), Some(i.cmp(&j)), "{left} and {right}");
        }
    }
}

#[test]
fn other_text_equals_only_itself() {
    for text in
        ["", ".", "-", "Gi", "1K", "1ki", "1e", "1e1.5", "1.2.3", "--1", "1é", "1e99999999999"]
    {
        assert!(!is_valid(text), "{text}");
        assert!(same_value(text, text) && !same_value(text, "0"), "{text}");
    }
}

#[test]
fn huge_numbers_do_not_overflow() {
    let huge = "9".repeat(10_000);
    assert!(same_value(&format!("{huge}Ei"), &format!("{huge}.0Ei")));
    assert!(!same_value(&format!("{huge}Ei"), &format!("{huge}.1Ei")));
}
