"""Made-up data in the shape of each recipe's contest, and its metrics worked out in plain Python.

Each function takes a random generator. It returns the files, a submission, and a value for each metric of the recipe.
"""

import io
import math
from statistics import fmean

import polars as pl
from sklearn.metrics import average_precision_score, log_loss, roc_auc_score

from tests.own_splits import table
from tests.plain_metrics import average_precision, f1, hit_ranks, mean_of, ndcg, reciprocal_rank

TARGETS = ("reply", "retweet", "quote", "like")


def usage(rng):
    return rng.choice(["Public", "Private"])


def shuffled(rng, rows):
    return rng.sample(rows := list(rows), len(rows))


def ratings(rng, header, keys, top, *, with_usage):
    true = {key: rng.randint(1, top) for key in keys}
    said = {key: rng.uniform(1, top) for key in keys}
    answers = table(header, ([*key, value, *[usage(rng)] * with_usage] for key, value in true.items()))
    names = ",".join([*header.split(",")[: len(keys[0])], "Prediction"])
    rmse = math.sqrt(fmean((said[key] - true[key]) ** 2 for key in keys))
    return {"answers.csv": answers}, table(names, shuffled(rng, ([*key, said[key]] for key in keys))), [rmse]


def pairs(rng, each=6):
    return [(user, item) for user in range(40) for item in rng.sample(range(90), each)]


def netflix(rng):
    return ratings(rng, "user,movie,rating", pairs(rng), 5, with_usage=False)


def kdd_2011_1(rng):
    return ratings(rng, "user,item,rating,Usage", pairs(rng), 100, with_usage=True)


def cil(rng):
    return ratings(rng, "Id,Prediction,Usage", [(f"r{r}_c{c}",) for r, c in pairs(rng)], 5, with_usage=True)


def kdd_2011_2(rng):
    keys = pairs(rng)
    true, said = ([label for _ in range(40) for label in shuffled(rng, [0, 1] * 3)] for _ in range(2))
    answers = table("user,track,label,Usage", ([*k, y, usage(rng)] for k, y in zip(keys, true, strict=True)))
    sent = table("user,track,label", ([*key, y] for key, y in zip(keys, said, strict=True)))
    return {"answers.csv": answers}, sent, [fmean(a != b for a, b in zip(true, said, strict=True))]


def nce(true, said):
    return log_loss(true, said) / log_loss(true, [fmean(true)] * len(true))


def labels(rng, rows, width):
    """Return columns of labels, and of probabilities with many ties."""
    true = [[int(rng.random() < 0.3) for _ in range(rows)] for _ in range(width)]
    return true, [[round(rng.uniform(0.02, 0.7) + 0.2 * y, 2) for y in column] for column in true]


def sharechat(rng):
    (true, said), header = labels(rng, 200, 2), "RowId,is_clicked,is_installed"
    answers, sent = (table(header, zip(range(200), *columns, strict=True), "\t") for columns in (true, said))
    return {"answers.csv": answers}, sent, [nce(true[1], said[1])]


def twitter(rng, groups):
    keys = [(f"T{rng.getrandbits(64):X}", f"U{row // 3:X}") for row in range(600)]
    (true, said), header = labels(rng, len(keys), 4), ",".join(["tweet_id", "user_id", *TARGETS])
    group = [rng.randint(1, groups) for _ in keys]
    answers = table(
        f"{header},quintile", ([*key, *rest] for key, *rest in zip(keys, *true, group, strict=True))
    )
    sent = table(header, shuffled(rng, ([*key, *rest] for key, *rest in zip(keys, *said, strict=True))))
    slices = [
        [[value for value, own in zip(column, group, strict=True) if own == number] for column in both]
        for both in zip(true, said, strict=True)
        for number in range(1, groups + 1)
    ]
    values = (
        fmean(100 * (1 - nce(*each)) for each in slices),
        fmean(average_precision_score(*each) for each in slices),
    )
    return {"answers.csv": answers}, sent, values


def twitter_2020(rng):
    return twitter(rng, 1)


def twitter_2021(rng):
    return twitter(rng, 5)


def candidates(rng, grades, prefix=""):
    """Return each query's candidates with their grades, and an order of them."""
    graded = {
        query: {f"{prefix}{item}": rng.choice(grades) for item in rng.sample(range(300), rng.randint(5, 45))}
        for query in range(1, 60)
    }
    return graded, {query: shuffled(rng, items) for query, items in graded.items()}


def right_ones(graded):
    return {query: {item: grade for item, grade in items.items() if grade} for query, items in graded.items()}


def expedia_2013(rng):
    graded, orders = candidates(rng, [0] * 12 + [1, 5])
    sides = {query: usage(rng) for query in graded}
    rows = ([query, *pair, sides[query]] for query in graded for pair in graded[query].items())
    sent = table("SearchId,PropertyId", ([query, item] for query in orders for item in orders[query]))
    answers = table("SearchId,PropertyId,Relevance,Usage", rows)
    return {"answers.csv": answers}, sent, [mean_of(ndcg, orders, right_ones(graded), 38)]


def news_metrics(orders, graded):
    def auc(listed, right):
        return roc_auc_score([item in right for item in listed], range(len(listed), 0, -1))

    def mrr_all(listed, right):
        return sum(1 / rank for rank in hit_ranks(listed, right)) / len(right)

    right = right_ones(graded)
    return [mean_of(metric, orders, right, *k) for metric, *k in ([auc], [mrr_all], [ndcg, 5], [ndcg, 10])]


def mind(rng):
    graded, orders = candidates(rng, [0] * 7 + [1], "N")
    rows = ([query, *pair] for query in graded for pair in graded[query].items())
    ranks = ([query, item, orders[query].index(item) + 1] for query in graded for item in graded[query])
    answers = table("impression_id,news_id,label", rows)
    return {"answers.csv": answers}, table("impression_id,news_id,rank", ranks), news_metrics(orders, graded)


def ebnerd(rng):
    graded, orders = candidates(rng, [0] * 7 + [1])
    sides = {query: "Ignored" if query % 7 == 0 else usage(rng) for query in graded}
    rows = ([query, *pair, sides[query]] for query in graded for pair in graded[query].items())
    scored = {query: items for query, items in graded.items() if sides[query] != "Ignored"}
    answers = table("impression_id,article_id,clicked,Usage", rows)
    return (
        {"answers.csv": answers},
        table("impression_id,articles", orders.items()),
        news_metrics(orders, scored),
    )


def lists(rng, queries, items, right, listed):
    """Return right items and a list for each query, with so many of each. Lists may repeat an item."""
    items = list(items)
    answers = {query: rng.sample(items, rng.randint(*right)) for query in queries}
    return answers, {
        query: rng.choices(items + answers[query] * 3, k=rng.randint(*listed)) for query in answers
    }


def in_cells(rng, header, answers, sent):
    """Return the answers and the submission with a list in each row's second cell."""
    with_usage = header.endswith("Usage")
    text = table(header, ([*row, *[usage(rng)] * with_usage] for row in answers.items()))
    return {"answers.csv": text}, table(header.removesuffix(",Usage"), shuffled(rng, sent.items()))


def million_song(rng):
    users = [f"{rng.getrandbits(160):040x}" for _ in range(20)]
    answers, sent = lists(rng, users, (f"SO{n:016X}" for n in range(900)), (1, 20), (500, 510))
    sides = {user: usage(rng) for user in users}
    rows = ([user, song, rng.randint(1, 30), sides[user]] for user in users for song in answers[user])
    files = {"answers.csv": table("user,song,plays,Usage", rows, "\t")}
    return files, table("user,songs", sent.items()), [mean_of(average_precision, sent, answers, 500)]


def polimi(rng):
    answers, sent = lists(rng, range(80), range(70), (0, 14), (10, 10))
    value = mean_of(average_precision, sent, answers, 10, zero=True)
    return *in_cells(rng, "user_id,item_list,Usage", answers, sent), [value]


def dressipi(rng):
    answers, sent = lists(rng, range(40), range(300), (1, 1), (100, 100))
    rows = shuffled(rng, ([query, item, rank] for query in sent for rank, item in enumerate(sent[query], 1)))
    files, _ = in_cells(rng, "session_id,item_id,Usage", answers, sent)
    return files, table("session_id,item_id,rank", rows), [mean_of(reciprocal_rank, sent, answers, 100)]


def amazon(rng):
    answers, sent = lists(rng, range(60), (f"B0{n:08X}" for n in range(300)), (1, 1), (100, 100))
    locales = [("UK", "DE", "JP")[query % 3] for query in answers]
    frame = {"session_id": list(sent), "locale": locales, "next_item_prediction": list(sent.values())}
    pl.DataFrame(frame).write_parquet(file := io.BytesIO())
    text = table("session_id,locale,next_item", zip(answers, locales, answers.values(), strict=True))
    german = {query: right for query, right in answers.items() if locales[query] == "DE"}
    values = [mean_of(reciprocal_rank, sent, each, 100) for each in (answers, german)]
    return {"answers.csv": text}, file.getvalue(), values


def booking(rng):
    answers, sent = lists(rng, [f"{1000 + n}_{n % 3 + 1}" for n in range(80)], range(30), (1, 1), (4, 4))
    text = table("utrip_id,city_id,hotel_country", ([*row, "Far Away"] for row in answers.items()))
    places = table("utrip_id,city_id_1,city_id_2,city_id_3,city_id_4", ([trip, *sent[trip]] for trip in sent))
    return {"answers.csv": text}, places, [fmean(answers[trip][0] in sent[trip] for trip in sent)]


def expedia_2016(rng):
    answers, sent = lists(rng, range(90), range(20), (1, 1), (1, 7))
    return *in_cells(rng, "id,hotel_cluster,Usage", answers, sent), [
        mean_of(average_precision, sent, answers, 5)
    ]


def h_and_m(rng):
    customers = [f"{rng.getrandbits(256):064x}" for _ in range(70)]
    answers, sent = lists(rng, customers, (f"0{108775000 + n}" for n in range(60)), (0, 15), (0, 12))
    value = mean_of(average_precision, sent, answers, 12)
    return *in_cells(rng, "customer_id,prediction,Usage", answers, sent), [value]


def santander(rng):
    answers, sent = lists(
        rng, range(15889, 15989), (f"ind_{chr(97 + n)}_fin_ult1" for n in range(24)), (0, 2), (0, 7)
    )
    value = mean_of(average_precision, sent, answers, 7, zero=True)
    return *in_cells(rng, "ncodpers,added_products", answers, sent), [value]


def trivago(rng):
    keys = [(f"U{n // 2}", f"s{n:x}", 1541030400 + n, n % 9 + 1) for n in range(70)]
    answers, sent = lists(rng, keys, range(40), (1, 1), (1, 30))
    header = "user_id,session_id,timestamp,step"
    text = table(f"{header},reference,impressions", ([*key, answers[key], "1|2|3"] for key in keys))
    rows = table(f"{header},item_recommendations", ([*key, sent[key]] for key in keys))
    return {"answers.csv": text}, rows, [mean_of(reciprocal_rank, sent, answers)]


def instacart(rng):
    answers, sent = lists(rng, range(80), range(1, 40), (0, 6), (0, 8))
    answers = {order: right or ["None"] for order, right in answers.items()}
    sent = {order: listed + ["None"] * (len(listed) < 3) for order, listed in sent.items()}
    return *in_cells(rng, "order_id,products", answers, sent), [mean_of(f1, sent, answers)]


def yoochoose(rng):
    answers, sent = lists(rng, range(90), range(2145, 2160), (0, 2), (0, 3))
    share, total = fmean(map(bool, answers.values())), 0
    for session, listed in sent.items():
        if listed and (bought := set(answers[session])):
            total += share + len(bought & set(listed)) / len(bought | set(listed))
        elif listed:
            total -= share
    return *in_cells(rng, "session_id,items", answers, sent), [total / len(answers)]


def otto(rng):
    weights = {"clicks": 0.1, "carts": 0.3, "orders": 0.6}
    answers, sent, value = {}, {}, 0
    for kind, weight in weights.items():
        right, listed = lists(
            rng, [f"{n}_{kind}" for n in range(40)], range(80), (0, 1 if kind == "clicks" else 26), (0, 24)
        )
        hits = sum(len(set(listed[query][:20]) & set(right[query])) for query in right)
        value += weight * hits / sum(min(20, len(each)) for each in right.values())
        answers, sent = answers | right, sent | listed
    text = table("session_type,labels,session,type", ([*row, *row[0].split("_")] for row in answers.items()))
    return {"answers.csv": text}, table("session_type,labels", sent.items()), [value]


def melon(rng):
    words = [
        "rock",
        "비 오는 날",
        "late night",
        "기분전환",
        *(f"tag {letter}" for letter in "abcdefghijklmnop"),
    ]
    songs = lists(rng, [(n, "songs") for n in range(30)], range(400), (1, 100), (100, 100))
    tags = lists(rng, [(n, "tags") for n in range(30)], words, (1, 12), (10, 10))
    answers, sent = (
        [[*key, item] for key in both for item in both[key]] for both in map(dict.__or__, songs, tags)
    )
    song, tag = (
        mean_of(ndcg, listed, right, k, cut_ideal=False) for (right, listed), k in ((songs, 100), (tags, 10))
    )
    return (
        {"answers.csv": table("id,kind,item", answers)},
        table("id,kind,item", sent),
        [0.85 * song + 0.15 * tag],
    )


def spotify(rng):
    tracks = [f"spotify:track:{rng.getrandbits(88):022x}" for _ in range(2000)]
    answers, sent = lists(rng, range(1000, 1020), tracks, (1, 40), (500, 500))
    seeds = {pid: rng.sample([track for track in sent[pid] if track not in answers[pid]], 5) for pid in sent}
    kept = {pid: [track for track in sent[pid] if track not in seeds[pid]] for pid in sent}

    def r_precision(listed, right):
        return len(hit_ranks(listed, right, len(right))) / len(right)

    def clicks(listed, right):
        return min(((rank - 1) // 10 for rank in hit_ranks(listed, right, 500)), default=51)

    files = {
        name: table("pid,track_uri", ([pid, track] for pid in each for track in each[pid]))
        for name, each in (("answers.csv", answers), ("seeds.csv", seeds))
    }
    values = [mean_of(metric, kept, answers, *k) for metric, *k in ([r_precision], [ndcg, 500], [clicks])]
    return files, table("pid,tracks", sent.items()), values


def brunch(rng):
    users = [f"#{rng.getrandbits(128):032x}" for _ in range(30)]
    answers, sent = lists(rng, users, (f"@writer{n % 9}_{n}" for n in range(300)), (0, 120), (1, 110))
    values = [mean_of(metric, sent, answers, 100) for metric in (average_precision, ndcg)]
    return *in_cells(rng, "user,articles", answers, sent), values
