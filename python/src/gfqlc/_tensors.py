"""Gives the columns of a result to other libraries by DLPack."""

import ctypes
from ctypes import c_char_p, c_int, c_void_p, py_object
from typing import Any

from gfqlc._library import Device, Handle, invoke, library

_CPU, _CUDA = 1, 2
_UNUSED = b"dltensor"  # a consumer renames the capsule when it takes the tensor over
_DELETER_OFFSET = 56


def _python_function(name: str, result: Any, *arguments: Any) -> Any:
    """Other packages set the types of the functions in ctypes.pythonapi, so these are copies."""
    return ctypes.PYFUNCTYPE(result, *arguments)((name, ctypes.pythonapi))


_new_capsule = _python_function("PyCapsule_New", py_object, c_void_p, c_char_p, c_void_p)
_is_valid = _python_function("PyCapsule_IsValid", c_int, c_void_p, c_char_p)
_get_pointer = _python_function("PyCapsule_GetPointer", c_void_p, c_void_p, c_char_p)


def capsule_pointer(capsule: object, name: bytes) -> int:
    return int(_get_pointer(id(capsule), name))


@ctypes.CFUNCTYPE(None, c_void_p)  # type: ignore[untyped-decorator, unused-ignore]
def _delete_unused(capsule: int) -> None:
    if _is_valid(capsule, _UNUSED):
        tensor = _get_pointer(capsule, _UNUSED)
        ctypes.CFUNCTYPE(None, c_void_p).from_address(tensor + _DELETER_OFFSET)(tensor)


class Tensor:
    """A column of int64 or float64 that stays on the device. Pass it to `from_dlpack` of PyTorch, CuPy or NumPy."""

    def __init__(self, result: Handle, column: int, device: Device) -> None:
        self._result, self._column, self._device = result, column, device

    def __dlpack_device__(self) -> tuple[int, int]:
        return (_CPU, 0) if self._device.gpu is None else (_CUDA, self._device.gpu)

    def __dlpack__(
        self, *, stream: object = None, max_version: object = None, dl_device: object = None, copy: bool | None = None
    ) -> object:
        """The query's kernel has ended, so any stream may read the column."""
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("gfqlc shares a column where it is, and does not copy it")
        tensor = c_void_p()
        invoke(library().gfqlc_result_tensor, self._result.number, self._column, tensor)
        return _new_capsule(tensor, _UNUSED, _delete_unused)
