"""A KISS2 reader and a random walk that share no code with mpsim."""

import random


def read(path):
    lines = [line.split() for line in path.read_text().splitlines() if line.strip()]
    rows = [line for line in lines if line[0][0] not in ".#"]
    start = [line[1] for line in lines if line[0] == ".r"] or [r[1] for r in rows if r[1] != "*"]
    return rows, start[0]


def walk(path, length, seed):
    """Inputs that the table covers, and the outputs that its net must give for them."""
    rows, state = read(path)
    rng, own, answers = random.Random(seed), {}, {}
    inputs, outputs = [], []
    while len(inputs) < length and state != "*":
        if state not in own:
            own[state] = [row for row in rows if row[1] in (state, "*")]
        if not own[state]:
            break
        word = "".join(rng.choice("01") if c == "-" else c for c in rng.choice(own[state])[0])
        if (state, word) not in answers:
            taken = [
                r for r in own[state] if all(c in (b, "-") for c, b in zip(r[0], word, strict=True))
            ]
            ones = [int("1" in column) for column in zip(*(row[3] for row in taken), strict=True)]
            answers[state, word] = ones, next((row[2] for row in taken if row[2] != "*"), "*")
        ones, state = answers[state, word]
        inputs.append(list(map(int, word)))
        outputs.append(ones)
    return inputs, outputs
