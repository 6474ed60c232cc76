use aegis_wallets::{DerivationPath, PathError, PathScheme};

#[test]
fn each_scheme_numbers_its_accounts_its_own_way() {
    let paths = PathScheme::ALL.map(|scheme| scheme.path(3).to_string());
    assert_eq!(paths, ["m/44'/60'/3'/0/0", "m/44'/60'/0'/0/3", "m/44'/60'/0'/3"]);
    assert_eq!(DerivationPath::default().to_string(), "m/44'/60'/0'/0/0");
}

#[test]
fn a_path_is_read_as_people_write_it() {
    for text in ["m/44'/60'/0'/0/0", " 44'/60'/0'/0/0\n", "M/44H/60h/0h/0/0", "m/44’/60’/0’/0/0"] {
        assert_eq!(text.parse(), Ok(DerivationPath::default()), "{text}");
    }
}

#[test]
fn a_bad_path_is_refused_with_the_place() {
    let cases = [
        ("", PathError::Depth),
        ("m/44'/60'", PathError::Depth),
        ("m/1/2/3/4/5/6/7/8/9", PathError::Depth),
        ("m/44'/60'/x", PathError::Part(3)),
        ("m/44'/60'/0'/0/", PathError::Part(5)),
        ("m/44''/60'/0'", PathError::Part(1)),
        ("m/44'/-60'/0'", PathError::Part(2)),
        ("m/44'/60'/2147483648", PathError::Part(3)),
    ];
    for (text, error) in cases {
        assert_eq!(text.parse::<DerivationPath>(), Err(error), "{text}");
    }
}

#[test]
fn a_stored_path_is_whole_and_checked_again() {
    let json = serde_json::to_string(&PathScheme::Legacy.path(2)).unwrap();
    assert_eq!(json, "\"m/44'/60'/0'/2\"");
    assert_eq!(serde_json::from_str::<DerivationPath>(&json).unwrap(), PathScheme::Legacy.path(2));
    assert!(serde_json::from_str::<DerivationPath>("\"m/x\"").is_err());
}
