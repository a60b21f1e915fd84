// Brings in libjpeg, and turns its errors into exceptions.
#pragma once

#include <jpeglib.h>

#include <array>
#include <cstdio>  // jpeglib.h needs FILE.

#include "base/error.h"

namespace graphmill::formats {

inline jpeg_error_mgr throwing_jpeg_errors() {
  jpeg_error_mgr errors = {};
  jpeg_std_error(&errors);
  errors.error_exit = [](j_common_ptr codec) {
    std::array<char, JMSG_LENGTH_MAX> message = {};
    codec->err->format_message(codec, message.data());
    invalid(codec->is_decompressor != 0 ? "Invalid JPEG data: " : "the image cannot be written as a JPEG: ",
            message.data(), ".");
  };
  errors.output_message = [](j_common_ptr /*codec*/) {};  // Warnings are about flaws that libjpeg gets past.
  return errors;
}

}  // namespace graphmill::formats
