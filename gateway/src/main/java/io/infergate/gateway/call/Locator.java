package io.infergate.gateway.call;

import io.infergate.api.Caller;
import io.infergate.api.Image;

/** Finds the image that a text in an image's place stands for. It may block. */
@FunctionalInterface
public interface Locator {
  Image image(String location, Caller caller);
}
