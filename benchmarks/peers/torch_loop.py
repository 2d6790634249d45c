"""A plain `torch.nn.Transformer` training loop: sorted batches, AdamW, bfloat16 where offered.

Reads a job as JSON, with the corpus already as ids, and prints its result as JSON.
"""

import json
import math
import random
import sys
import time
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

PAD, START, END = 0, 2, 3
BEAMS = 4


class Model(nn.Module):
    def __init__(self, job: dict[str, Any]) -> None:
        super().__init__()
        size, width = job["model"], job["model"]["width"]
        self.source, self.target = (nn.Embedding(count, width) for count in job["vocabulary_sizes"])
        for embedding in (self.source, self.target):
            nn.init.normal_(embedding.weight, std=width**-0.5)
        self.network = nn.Transformer(
            width,
            size["heads"],
            size["encoder_layers"],
            size["decoder_layers"],
            size["feed_forward_width"],
            job["dropout"],
            batch_first=True,
            norm_first=True,
            bias=False,
        )
        angles = torch.arange(1024)[:, None] * 10_000 ** (-torch.arange(0, width, 2) / width)
        self.positions = torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)

    def embed(self, table: nn.Embedding, tokens: torch.Tensor) -> torch.Tensor:
        return table(tokens) * math.sqrt(table.embedding_dim) + self.positions[: tokens.shape[1]]

    def encode(self, source: torch.Tensor) -> torch.Tensor:
        x = self.embed(self.source, source)
        return self.network.encoder(x, src_key_padding_mask=source == PAD)

    def decode(self, target: torch.Tensor, memory: torch.Tensor, source: torch.Tensor) -> Any:
        return self.network.decoder(
            self.embed(self.target, target),
            memory,
            tgt_mask=nn.Transformer.generate_square_subsequent_mask(target.shape[1]),
            tgt_is_causal=True,
            memory_key_padding_mask=source == PAD,
        )


def padded(rows: list[list[int]]) -> torch.Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True)


def epoch_of_batches(examples: list[Any], batch_tokens: int) -> list[list[Any]]:
    random.shuffle(examples)
    batches: list[list[Any]] = [[]]
    for example in sorted(examples, key=lambda e: (max(map(len, e)), len(e[0]) - len(e[1]))):
        if (len(batches[-1]) + 1) * (max(map(len, example)) + 1) > batch_tokens:
            batches.append([])
        batches[-1].append(example)
    random.shuffle(batches)
    return batches


def train(model: Model, job: dict[str, Any]) -> float:
    """Return the target tokens a second, leaving out the first steps."""
    batches = []
    for _ in range(math.ceil(job["epochs"])):
        batches += epoch_of_batches(job["train"], job["batch_tokens"])
    batches = batches[: int(len(batches) * job["epochs"] / math.ceil(job["epochs"]))]
    optimizer = torch.optim.AdamW(
        model.parameters(), job["learning_rate"], betas=(0.9, 0.98), weight_decay=0.1, fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer,
        lambda step: min((step + 1) / job["warmup_steps"], 1, (1 - step / len(batches)) / 0.6),
    )
    for step, batch in enumerate(batches):
        if step in (0, job["untimed_steps"]):
            started, tokens = time.perf_counter(), 0
        source = padded([[*ids, END] for ids, _ in batch])
        target = padded([[START, *ids, END] for _, ids in batch])
        with torch.autocast("cpu", torch.bfloat16, enabled=job["bfloat16"]):
            logits = (
                model.decode(target[:, :-1], model.encode(source), source) @ model.target.weight.T
            )
        loss = nn.functional.cross_entropy(
            logits.flatten(0, 1).float(),
            target[:, 1:].flatten(),
            ignore_index=PAD,
            label_smoothing=0.1,
        )
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        tokens += int((target[:, 1:] != PAD).sum())
    return tokens / (time.perf_counter() - started)


@torch.no_grad()
def beam_search(model: Model, sources: list[list[int]]) -> list[list[int]]:
    """Beam 4 with length normalisation, for scoring only. It is not timed."""
    count, source = len(sources), padded([[*ids, END] for ids in sources])
    memory = model.encode(source).repeat_interleave(BEAMS, 0)
    source = source.repeat_interleave(BEAMS, 0)
    tokens = torch.full((count * BEAMS, 1), START)
    scores = torch.tensor([0.0] + [-math.inf] * (BEAMS - 1)).repeat(count)
    for _ in range(3 * source.shape[1] + 10):
        ended = (tokens == END).any(1)
        if ended.all():
            break
        live = model.decode(tokens[~ended], memory[~ended], source[~ended])[:, -1]
        moves = torch.full((len(tokens), model.target.num_embeddings), -math.inf)
        moves[~ended] = (live @ model.target.weight.T).log_softmax(-1)
        moves[:, :END] = -math.inf
        moves[ended, PAD] = 0
        totals = scores[:, None] + moves
        lengths = (tokens != PAD).sum(1) - ended.long()
        best = (totals / lengths[:, None]).view(count, -1).topk(BEAMS).indices
        parents = (best // moves.shape[1] + BEAMS * torch.arange(count)[:, None]).flatten()
        words = (best % moves.shape[1]).flatten()
        tokens, scores = torch.cat([tokens[parents], words[:, None]], 1), totals[parents, words]
    return tokens[::BEAMS].tolist()


if __name__ == "__main__":
    job = json.loads(Path(sys.argv[1]).read_bytes())
    random.seed(1)
    torch.manual_seed(1)
    model = Model(job)
    rate = train(model, job)
    trained_at = time.time()
    model.eval()
    torch.backends.mha.set_fastpath_enabled(False)  # it needs biases
    dev = job["dev"]
    outputs = [
        ids for at in range(0, len(dev), 50) for ids in beam_search(model, dev[at : at + 50])
    ]
    print(json.dumps({"tokens_per_second": rate, "trained_at": trained_at, "outputs": outputs}))
