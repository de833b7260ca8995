"""Answers as one file in the COCO format."""

from collections.abc import Iterable
from typing import Any

from dylinkgm.recognizer.answering import Answered


def document(objects: Iterable[str], pictures: Iterable[Answered]) -> dict[str, Any]:
    """Every enrolled object is a category, every picture an image, and every named find an annotation."""
    categories = {name: number for number, name in enumerate(objects, 1)}
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for number, picture in enumerate(pictures, 1):
        first, (height, width) = picture.answers[0], picture.shape
        in_time = {} if first.frame is None else {"frame": first.frame, "time": first.time}
        images.append({"id": number, "file_name": picture.image, "width": width, "height": height, **in_time})
        for answer in picture.answers:
            if answer.label is not None and answer.box and answer.corners:
                annotations.append(
                    {
                        "id": len(annotations) + 1,
                        "image_id": number,
                        "category_id": categories[answer.label],
                        "bbox": answer.box,
                        "area": round(answer.box[2] * answer.box[3], 1),
                        "segmentation": [[value for corner in answer.corners for value in corner]],
                        "iscrowd": 0,
                        "score": answer.score,
                    }
                )
    return {
        "info": {"description": "Found by dylink"},
        "licenses": [],
        "images": images,
        "categories": [{"id": number, "name": name, "supercategory": ""} for name, number in categories.items()],
        "annotations": annotations,
    }
