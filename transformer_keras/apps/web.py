"""The demo page. It serves this computer alone, and loads nothing from the network."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import gradio as gr
import matplotlib

from language.errors import InputError
from language.pairs import Language
from transformer_keras.evaluation.plots import as_image_tag, plot_attention
from transformer_keras.translation.inspection import attention_of
from transformer_keras.translation.model_folder import short_names
from transformer_keras.translation.translator import Translator

MAX_CHARACTERS = 2000
MAX_BEAMS = 10
MAX_MODELS = 2
DIRECTIONS = [("自动 auto", "auto"), ("中译英 zh→en", "en"), ("英译中 en→zh", "zh")]
EXAMPLES = [
    "明天下午我要去图书馆还书。",
    "赵敏在成都的一家医院工作。她每天骑自行车上班。",
    "Could you tell me how to get to the train station?",
    "Our school has 3200 students.",
]


def serve(models: Sequence[str | Path], port: int | None = None) -> None:
    if len(models) > MAX_MODELS:
        raise InputError(f"The page shows up to {MAX_MODELS} models. For more, use compare.")
    if port is not None and not 0 < port < 2**16:
        raise InputError("--port takes a number from 1 to 65535.")
    translators = dict(zip(short_names(models), map(Translator.load, models), strict=True))
    for translator in translators.values():
        translator.translate_with_scores(EXAMPLES)  # compile now, and not before an audience
    matplotlib.use("agg")  # figures are drawn outside the main thread
    page = make_page(translators)
    try:
        # Each is spelt out, as Gradio would otherwise take it from an environment variable.
        _, address, _ = page.launch(
            server_name="127.0.0.1",
            server_port=port,
            share=False,
            ssr_mode=False,
            mcp_server=False,
            enable_monitoring=False,
            run_history=False,
            footer_links=[],
            max_file_size=0,
            quiet=True,
            prevent_thread_lock=True,
        )
    except OSError:
        raise InputError("The port is in use. Choose another with --port.") from None
    print(f"Open {address} in a browser. Ctrl-C stops the demo.", flush=True)
    page.block_thread()


def make_page(translators: Mapping[str, Translator]) -> gr.Blocks:
    search = next(iter(translators.values())).info.search
    with gr.Blocks(title="transformer-keras", analytics_enabled=False) as page:
        gr.Markdown("# 中英翻译 · Chinese-English translation")
        text = gr.Textbox(
            label=f"原文 source（最多 {MAX_CHARACTERS} 字 · up to {MAX_CHARACTERS} characters）",
            lines=3,
            elem_id="source",
        )
        with gr.Row():
            direction = gr.Radio(DIRECTIONS, value="auto", label="方向 direction", scale=2)
            beams = min(search.beam_size, MAX_BEAMS)
            beam_size = gr.Slider(1, MAX_BEAMS, beams, step=1, label="束宽 beam size")
            penalty = min(search.length_penalty, 2)
            length_penalty = gr.Slider(0, 2, penalty, step=0.1, label="长度惩罚 length penalty")
        button = gr.Button("翻译 Translate", variant="primary")
        gr.Examples(EXAMPLES, text, label="例句 examples")
        inputs = [text, direction, beam_size, length_penalty]
        with gr.Row():
            for name, translator in translators.items():
                with gr.Column():
                    _add_model(name, translator, inputs, [button.click, text.submit])
    return page


def _add_model(name: str, translator: Translator, inputs: list[Any], triggers: list[Any]) -> None:
    output = gr.Textbox(label=f"译文 translation：{name}", lines=2, elem_classes="translation")
    versions = gr.Dataframe(
        headers=["得分 score", "候选译文 alternatives"],
        datatype=["number", "str"],
        column_widths=["20%", "80%"],
        interactive=False,
        wrap=True,
        buttons=[],
    )
    config = translator.info.model
    is_transformer = config.architecture == "transformer"
    layers, heads = (config.decoder_layers, config.heads) if is_transformer else (1, 1)
    with gr.Row():
        layer = gr.Dropdown(list(range(1, layers + 1)), value=layers, label="解码器层 layer")
        choices = [("全部 all", 0), *((str(n), n) for n in range(1, heads + 1))]
        head = gr.Dropdown(choices, value=0, label="注意力头 head")
    picture = gr.HTML(elem_classes="attention")

    def translate(text: str, direction: str, beams: int, penalty: float) -> tuple[str, list[Any]]:
        if len(text) > MAX_CHARACTERS:
            raise _refusal(
                f"原文超过 {MAX_CHARACTERS} 字。The text is over {MAX_CHARACTERS} characters."
            )
        to: Language | None = None if direction == "auto" else "en" if direction == "en" else "zh"
        try:
            result = translator.translate_with_scores(
                text, to, MAX_BEAMS, beam_size=beams, length_penalty=penalty
            )
        except InputError as error:
            raise _refusal(str(error)) from None
        if result.note:
            gr.Warning(result.note)
        found = [(result.text, result.score), *result.alternatives] if result.score else []
        return result.text, [[round(score, 2), version] for version, score in found]

    def draw(text: str, _: str, beams: int, penalty: float, layer: int, head: int) -> str:
        try:
            first = text.strip()[:MAX_CHARACTERS].partition("\n")[0]
            found = attention_of(translator, first, beam_size=beams, length_penalty=penalty)
        except InputError as error:
            return f"<p>{error}</p>" if text.strip() else ""  # it never quotes the text
        weights = found.layers[layer - 1]
        shown = weights[head - 1 : head] if head else weights
        figure = plot_attention(shown, found.source, found.target, first_head=head or 1)
        return as_image_tag(figure, "第一句的注意力图 attention over the first sentence")

    # One queue for all, as neither pyplot nor a search is made for two threads.
    shared: dict[str, Any] = {"concurrency_id": "model", "api_visibility": "private"}
    translated = gr.on(triggers, translate, inputs, [output, versions], **shared)
    for event in (translated.success, layer.input, head.input):
        event(draw, [*inputs, layer, head], picture, **shared)


def _refusal(message: str) -> gr.Error:
    return gr.Error(message, print_exception=False)
