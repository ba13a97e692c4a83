#pragma once

#include "image/picture_pair.hpp"

namespace retrace {

/// One window for each channel, with the population's variance; the mean of R, G and B.
double global_ssim(const PicturePair& pair);

/// Wang et al. 2004: the mean over every 11x11 Gaussian window that lies inside the crop and whose centre is not
/// ignored. Where there is no such window, the global SSIM.
double windowed_ssim(const PicturePair& pair);

/// The SSIM of the window around each pixel of the crop, as floats. The border repeats the nearest whole window.
cv::Mat ssim_of_each_pixel(const PicturePair& pair);

}  // namespace retrace
