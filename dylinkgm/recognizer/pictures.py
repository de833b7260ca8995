"""What `dylinkgm show` draws."""

from common.shell.show import Drawings
from dylinkgm.pictures import trace_figure
from dylinkgm.recognizer.galleries import GalleryFile
from dylinkgm.recognizer.registry import method_named
from dylinkgm.traces import Trace

DRAWINGS: Drawings = {
    Trace: {"overview": trace_figure},
    GalleryFile: {"overview": lambda gallery: method_named(gallery.method)().figure(gallery.model)},
}
