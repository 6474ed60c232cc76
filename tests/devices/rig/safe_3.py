"""An estimate of what a Trezor Safe 3 shows. A page takes one press, and a hold counts as one.

A message's breaks are worked out from the firmware's font widths, and have not been seen on a device.
Titles are our own, and the pages that an owner may open to read a call's data are left out.
"""

from .paging import Screen, Step, Transfer, coin_of, cut, decimal

ROW, ROWS = 18, 4
# An arrow takes the rest of the row on each side of a page break.
ROW_BESIDE_ARROW = 16
MOST_PAGES_SHOWN_UNASKED = 5


def pages(title: str, text: str) -> Step:
    rows: list[str] = []
    while text:
        opens_page = bool(rows) and len(rows) % ROWS == 0
        closes_page = len(rows) % ROWS == ROWS - 1 and len(text) > ROW
        width = ROW_BESIDE_ARROW if opens_page or closes_page else ROW
        line, newline, _ = text[: width + 1].partition("\n")
        rows.append(row := line[:width])
        text = text[len(row) :]
        text = text[1:] if newline else text.removeprefix(" ")
    return [[title, *page] for page in cut(rows, ROWS) or [[]]]


def address(shown: str) -> list[Step]:
    return [pages("Address", shown)]


def passphrase(typed: str) -> list[Step]:
    return [[["Passphrase wallet"]], pages("Passphrase", typed)]


def message(signer: str, text: bytes) -> list[Step]:
    try:
        body = pages("Message", text.decode())
    except UnicodeDecodeError:
        body = pages("Message", f"hex({text.hex()})")
    # A long message opens with its start, and a button that shows all of it.
    start = [body[:1]] if len(body) > MOST_PAGES_SHOWN_UNASKED else []
    return [pages("Signing address", signer), *start, body]


def transaction(tx: Transfer) -> list[Step]:
    def coin(wei: int) -> str:
        return f"{decimal(wei, 18)} {coin_of(tx.chain_id)}"

    first: list[Step] = []
    recipient, amount = tx.to or "New contract", coin(tx.value)
    if payment := tx.token_payment():
        first = [[["Unknown token"]], pages("Token contract", recipient)]
        recipient, amount = payment[0], f"{payment[1]:,} Wei UNKN"
    elif tx.data_size:
        first = [pages("Data", tx.data_start.hex())[:1]]
    summary: Screen = ["Amount", amount, "Maximum fee", coin(tx.max_fee)]
    return [*first, pages("Recipient", recipient), [summary]]
