"""The report's words, in English and in Chinese."""

from language.pairs import Language

_LABELS = {
    "title": ("Comparison of translation models", "翻译模型对比报告"),
    "summary": ("{direction}, {count:,} test sentences", "{direction}，测试集共 {count:,} 句"),
    "to en": ("Chinese to English", "中译英"),
    "to zh": ("English to Chinese", "英译中"),
    "system": ("system", "系统"),
    "setting": ("setting", "设置"),
    "margin": ("± (95%)", "±（95%）"),
    "p": ("p-value", "p 值"),
    "runs": ("runs", "次数"),
    "mean": ("mean", "均值"),
    "spread": ("standard deviation", "标准差"),
    "parameters": ("parameters", "参数量"),
    "steps": ("steps", "步数"),
    "minutes": ("training minutes", "训练时间（分钟）"),
    "speed": ("sentences a second", "每秒翻译句数"),
    "seconds": ("seconds", "用时（秒）"),
    "dev bleu": ("dev BLEU", "验证集 BLEU"),
    "dev loss": ("dev loss", "验证集损失"),
    "train loss": ("training loss", "训练损失"),
    "length zh": ("source length (characters)", "原文长度（字）"),
    "length en": ("source length (words)", "原文长度（词）"),
    "sentences": ("sentences", "句数"),
    "beam_size": ("beam size", "束宽"),
    "length_penalty": ("length penalty", "长度惩罚"),
    "value": ("value", "取值"),
    "number": ("no.", "编号"),
    "source": ("source", "原文"),
    "reference": ("reference", "参考译文"),
    "translation": ("translation", "译文"),
    "baseline": ("first system's translation", "第一个系统的译文"),
    "gain": ("chrF gain", "chrF 差值"),
    "version": ("version", "译本"),
    "fluency": ("fluency (1–5)", "流畅度（1–5）"),
    "accuracy": ("accuracy (1–5)", "准确度（1–5）"),
    "completeness": ("completeness (1–5)", "完整度（1–5）"),
    "head": ("head", "注意力头"),
    "seen": (
        "{name} trained on {count:,} of the test sentences, so its scores are too high.",
        "{name} 的训练数据里含有 {count:,} 个测试句，它的分数因此偏高。",
    ),
    "unknown": (
        "{name} has no record of its training sentences: overlap with the test was not checked.",
        "{name} 没有训练句的记录，无法检查它是否见过测试句。",
    ),
    # Each section has a heading, and a note on how to read it.
    "scores": ("Scores", "得分"),
    "scores note": (
        "± is half the width of the 95% confidence interval. A p-value is from sacreBLEU's paired "
        "bootstrap against the first system. Below 0.05, the choice of test sentences is unlikely "
        "to explain the difference; the choice of seed still may.",
        "± 是 95% 置信区间的半宽。p 值来自 sacreBLEU 与第一个系统的配对自助检验：小于 0.05 说明差异"
        "不太可能只是测试句的抽样造成的，但仍可能来自随机种子。",
    ),
    "seeds": ("Over seeds", "不同随机种子"),
    "seeds note": (
        "Runs that differ only in their seed. A difference within this spread shows nothing.",
        "只有随机种子不同的几次训练。落在这个波动范围内的差异说明不了问题。",
    ),
    "costs": ("Size and speed", "规模与速度"),
    "costs note": (
        "Training time includes evaluation, and is that of the machine that trained. "
        "Translation was timed on the machine that wrote this report.",
        "训练时间含验证，以训练时所用的机器为准；翻译速度在生成本报告的机器上测得。",
    ),
    "settings": ("Settings that differ", "不同的设置"),
    "settings note": (
        "data.train and data.dev are checksums of those files.",
        "data.train 和 data.dev 是对应数据文件的校验和。",
    ),
    "curves": ("Learning curves", "学习曲线"),
    "curves note": (
        "Losses are for each token, so they compare only between runs with the same tokenizer. "
        "The training loss includes label smoothing and dropout.",
        "损失按词元平均，只有分词方式相同时才能相互比较。训练损失包含标签平滑和 dropout 的影响。",
    ),
    "lengths": ("Score by sentence length", "不同句长的得分"),
    "lengths note": ("The groups are about equal in size.", "各组的句数大致相同。"),
    "search": ("Beam size and length penalty", "束宽与长度惩罚"),
    "search note": (
        "On up to 300 of the sentences. To choose these settings, run this on dev and not on test.",
        "最多取 300 句测得。如果要据此挑选设置，请用验证集，不要用测试集。",
    ),
    "contrasts": ("Largest wins and losses", "差别最大的句子"),
    "contrasts note": (
        "Against the first system, by sentence chrF. These are extremes, and not typical.",
        "按单句 chrF 与第一个系统比较。这些是极端的例子，并不代表一般水平。",
    ),
    "translations": ("Translations side by side", "译文对照"),
    "translations note": (
        "The page shows a sample. tables/translations.csv has them all.",
        "这里只列出一部分，全部译文见 tables/translations.csv。",
    ),
    "attention": ("Attention", "注意力图"),
    "attention note": (
        "The decoder's last layer. Each row shows where one output token looked.",
        "解码器的最后一层。每一行表示生成一个词元时关注了原文的哪些位置。",
    ),
    "rating": ("Sheet for a human rater", "人工评分表"),
    "rating note": (
        "Give the rater tables/rating.csv alone. The order of the versions changes from sentence "
        "to sentence; tables/rating-key.csv says which system wrote which.",
        "请只把 tables/rating.csv 交给评分人。每句的译本顺序都是打乱的，与系统的对应关系见 "
        "tables/rating-key.csv。",
    ),
}


def labels_in(language: Language) -> dict[str, str]:
    return {key: zh if language == "zh" else en for key, (en, zh) in _LABELS.items()}
