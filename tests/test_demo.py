import os
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from transformer_keras import InputError, Translator
from transformer_keras.translation.inspection import attention_of


@pytest.fixture
def address(exported, tmp_path):
    command = [sys.executable, "-m", "transformer_keras", "demo", "--model=bundled"]
    # Settings of the user's for other Gradio programs must not open this one up.
    environment = os.environ | {"GRADIO_SERVER_NAME": "127.0.0.2", "HOME": str(tmp_path)}
    with subprocess.Popen(
        [*command, f"--model={exported}"], stdout=subprocess.PIPE, env=environment, cwd=tmp_path
    ) as server:
        try:
            yield re.search(r"http\S+", server.stdout.readline().decode())[0]
        finally:
            server.kill()


def test_the_page(page, address, bundled):
    assert address.startswith("http://127.0.0.1:")
    expect.set_options(timeout=30_000)
    page.goto(address)
    outputs = page.locator(".translation textarea")

    def translate(text):
        page.locator("#source textarea").fill(text)
        page.get_by_role("button", name="Translate").click()

    for text in ["我饿了。你呢？\n明天见！", "I like you."]:
        translate(text)
        expect(outputs.first).to_have_value(bundled.translate(text))
    expect(outputs.last).to_have_value(re.compile("喜欢"))
    expect(page.locator(".attention").last).to_contain_text("An exported model")

    picture = page.locator(".attention img")
    all_heads = picture.get_attribute("src")
    page.get_by_label("注意力头 head").first.click()
    page.get_by_role("option", name="2").click()
    expect(picture).not_to_have_attribute("src", all_heads)

    translate("他写了<marquee>这个</marquee>。")
    expect(page.get_by_role("gridcell", name="<marquee>").first).to_be_visible()
    assert not page.locator("marquee").count()

    translate("好" * 2001)
    expect(page.get_by_text("The text is over 2000 characters").first).to_be_visible()
    assert not page.refused


def test_attention_follows_the_translation(bundled, gru_run):
    source, target, layers = attention_of(bundled, "我有3200本书。第二句。")
    assert "".join(source) == "我有3200本书。</s>"
    assert "".join(target[:-1]).replace("▁", " ").strip() == bundled.translate("我有3200本书。")
    assert layers[-1].shape == (bundled.info.model.heads, len(target), len(source))
    recurrent = Translator.load(gru_run)
    assert len(attention_of(recurrent, "你好。").layers[0]) == 1
    for text in ["Hello.", "", "123"]:
        with pytest.raises(InputError, match="not in a language"):
            attention_of(recurrent, text)
