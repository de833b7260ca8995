"""The sets of real photographs are read in the layouts that they are downloaded in."""

from PIL import Image

from benchmarks import photo_sets


def plant(folder, *paths, size=(40, 30)):
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", size).save(folder / path)


def stems(objects):
    return {name: [path.stem for path in paths] for name, paths in objects.items()}


def test_cartons_have_two_galleries(tmp_path):
    plant(tmp_path / "dataset/iconic-images-and-descriptions", "Packages/Milk/Oat/Oat_Iconic.jpg", "Fruit/Kiwi/K.jpg")
    plant(tmp_path / "dataset/train/Packages/Milk/Oat", *(f"{number}.jpg" for number in range(10)))
    plant(tmp_path / "dataset/test/Packages/Milk/Oat", "a.jpg", "b.jpg")
    catalogue, in_shop = photo_sets.cartons(tmp_path)
    assert stems(catalogue.gallery) == {"Oat": ["Oat_Iconic"]}
    assert stems(in_shop.gallery) == {"Oat": ["0", "2", "4", "6", "8"]}
    assert stems(catalogue.probes) == stems(in_shop.probes) == {"Oat": ["a", "b"]}


def test_covers_are_shrunk_and_named_by_number(tmp_path):
    plant(tmp_path, "Reference/001.jpg", "Palm/001.jpg")
    plant(tmp_path, "Canon/001.jpg", size=(1600, 1200))
    (covers,) = photo_sets.covers(tmp_path, tmp_path / "out")
    assert [Image.open(path).size for path in covers.probes["001"]] == [(800, 600), (40, 30)]
    assert covers.gallery == {"001": [tmp_path / "Reference/001.jpg"]}


def test_the_first_photographs_of_things_and_faces_are_enrolled(tmp_path):
    plant(tmp_path / "dataset", "can/00.jpg", "can/01.jpg", "can/02.jpg", "red_cartoon/00.jpg")
    plant(tmp_path / "orl", "s1/1.pgm", "s1/10.pgm", "s1/2.pgm")
    (things,), (faces,) = photo_sets.things(tmp_path, tmp_path / "out"), photo_sets.faces(tmp_path)
    assert (stems(things.gallery), stems(things.probes)) == ({"can": ["00", "01"]}, {"can": ["02"]})
    assert (stems(faces.gallery), stems(faces.probes)) == ({"s1": ["1"]}, {"s1": ["10", "2"]})
