"""What a Trezor Model One with firmware 1.14.2 shows. Each screen takes one press of its right button.

The text and its breaks follow the firmware's source. Icons, button labels and blank lines are left out.
"""

from .paging import Screen, Step, Transfer, coin_of, cut, decimal

ROW, ROWS = 18, 4
WIDE_ROW, HEX_ROW = 21, 16
DATA_PAGE_BYTES, DATA_PAGES = 24, 5
GWEI = 10**9


def steps(*screens: Screen) -> list[Step]:
    return [[[line for line in screen if line]] for screen in screens]


def address(shown: str) -> list[Step]:
    """The line that gives the path is left out."""
    return steps(["Address:", *cut(shown, WIDE_ROW)])


def passphrase(typed: str) -> list[Step]:
    return steps(
        ["Access hidden wallet?", "Next screen will show", "the passphrase!"],
        [*cut(typed, WIDE_ROW), "Use this passphrase?"],
    )


def message(signer: str, text: bytes) -> list[Step]:
    """Rows are cut by count alone, in the middle of a word or a number too."""
    if all(0x20 <= byte <= 0x7E for byte in text):
        rows, question = cut(text.decode(), ROW), "Sign message?"
    else:
        rows, question = cut(text.hex().upper(), HEX_ROW), "Sign binary message?"
    pages = [[*page, question] for page in cut(rows, ROWS) or [[]]]
    return steps(["Confirm address?", "Message signed by:", *cut(signer, WIDE_ROW)], *pages)


def transaction(tx: Transfer) -> list[Step]:
    def coin(wei: int) -> tuple[str, str]:
        return (f"{wei:,}", "Wei") if wei < GWEI else (decimal(wei, 18), coin_of(tx.chain_id))

    if payment := tx.token_payment():
        recipient, units = payment
        screens = [sending(f"{units:,}", "Wei UNKN", recipient)]
    else:
        amount = coin(tx.value) if tx.value else ("message", "")
        screens = [sending(*amount, tx.to or "0x" + "00" * 20), *data_pages(tx)]
    fees = {
        "Maximum fee per gas": f"{decimal(tx.max_fee_per_gas, 9)} Gwei",
        "Priority fee per gas": f"{decimal(tx.priority_fee_per_gas, 9)} Gwei",
        "Maximum fee": " ".join(coin(tx.max_fee)),
    }
    return steps(*screens, *(["Confirm fee", label, *cut(fee, ROW)] for label, fee in fees.items()))


def sending(number: str, unit: str, recipient: str) -> Screen:
    rest = f"{unit} to {recipient}".lstrip()
    return ["Send", number, *cut(rest[: 2 * ROW], ROW), f"{rest[2 * ROW :]}?"]


def data_pages(tx: Transfer) -> list[Screen]:
    screens, seen = [], 0
    for page in cut(tx.data_start, DATA_PAGE_BYTES)[:DATA_PAGES]:
        seen += len(page)
        progress = f"{'... ' if seen < tx.data_size else ''}{seen}/{tx.data_size} bytes"
        screens.append(["Transaction data:", *cut(page.hex().upper(), HEX_ROW), progress])
    if seen < tx.data_size:
        screens.append(["Warning! Too long", "data to view.", "Proceed with caution."])
    return screens
