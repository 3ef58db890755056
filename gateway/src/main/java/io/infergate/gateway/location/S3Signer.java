package io.infergate.gateway.location;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.config.Config;
import java.net.URI;
import java.time.Duration;
import okhttp3.HttpUrl;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Configuration;
import software.amazon.awssdk.services.s3.presigner.S3Presigner;

/** Turns an S3 location into a signed URL, so that it is read like any other. */
final class S3Signer {
  private static final Duration VALIDITY = Duration.ofHours(1);

  private final S3Presigner presigner;

  S3Signer(Config.S3 settings) {
    // The SDK would ask the instance's metadata for any region or credentials left unset here.
    S3Presigner.Builder builder =
        S3Presigner.builder()
            .region(Region.of(settings.region()))
            .credentialsProvider(credentials(settings))
            .serviceConfiguration(
                S3Configuration.builder()
                    .pathStyleAccessEnabled(settings.endpoint().isPresent())
                    .checksumValidationEnabled(false)
                    .build());
    settings.endpoint().map(URI::create).ifPresent(builder::endpointOverride);
    this.presigner = builder.build();
  }

  HttpUrl sign(Location.S3 object) {
    if (object.key().isEmpty()) {
      throw Location.unusable("it names a bucket, but no key");
    }
    try {
      return HttpUrl.get(
          presigner
              .presignGetObject(
                  request ->
                      request
                          .signatureDuration(VALIDITY)
                          .getObjectRequest(get -> get.bucket(object.bucket()).key(object.key())))
              .url()
              .toString());
    } catch (SdkException e) {
      throw new UdfException(
          Fault.BAD_REQUEST,
          "cannot sign for S3; set images.s3.access_key and secret_key, or images.s3.credentials",
          e);
    }
  }

  private static AwsCredentialsProvider credentials(Config.S3 settings) {
    if (settings.accessKey().isPresent()) {
      return StaticCredentialsProvider.create(
          AwsBasicCredentials.create(
              settings.accessKey().get(), settings.secretKey().orElseThrow()));
    }
    return switch (settings.credentials()) {
      case ENVIRONMENT -> EnvironmentVariableCredentialsProvider.create();
      case AMBIENT -> DefaultCredentialsProvider.builder().build();
    };
  }
}
