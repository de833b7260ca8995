"""Compiling sooner, by leaving out work that numba would do over and over. This uses its internals.

numba optimises each helper and makes machine code of it, and does both again in every function that calls it. Here a
helper stays as it was written until a kernel takes it in, and the kernel is then optimised once, as a whole.
"""

from types import SimpleNamespace
from typing import Any, ClassVar

from numba.core import codegen, compiler

# Kernels have no closures, comprehensions, `with` blocks or expressions of whole arrays.
IDLE_PASSES = {"inline_closure_likes", "with_lifting", "nopython_rewrites", "inline_inlinables", "inline_overloads"}


class _KernelCode(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """The passes over the finished module repeat all that these would do."""
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        """Without the first round, which only prepares the removal of reference counts."""
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _HelperCode(_KernelCode):
    """It can be linked into other code, and cannot be run."""

    @property
    def codegen(self) -> Any:
        """numba would give the machine code its Python environment, and there is no such code."""
        return SimpleNamespace(set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class KernelPipeline(compiler.Compiler):  # type: ignore[misc]
    code_type: ClassVar[type[_KernelCode]] = _KernelCode

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [(step, text) for step, text in pipeline.passes if step.name() not in IDLE_PASSES]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.code_type(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class HelperPipeline(KernelPipeline):
    code_type = _HelperCode
