package io.nettysmc.benchmarks.load.netty;

import io.grpc.KnownLength;
import io.grpc.MethodDescriptor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** A unary gRPC method whose messages are plain bytes, so that it needs no generated code. */
final class GrpcEcho implements MethodDescriptor.Marshaller<byte[]> {
    static final String SERVICE = "Echo";
    static final MethodDescriptor<byte[], byte[]> METHOD = MethodDescriptor.newBuilder(new GrpcEcho(), new GrpcEcho())
            .setFullMethodName(MethodDescriptor.generateFullMethodName(SERVICE, "Unary"))
            .setType(MethodDescriptor.MethodType.UNARY)
            .build();

    private GrpcEcho() {}

    /** Tells gRPC its length, as a Protocol Buffers message does. */
    private static final class Message extends ByteArrayInputStream implements KnownLength {
        Message(byte[] bytes) {
            super(bytes);
        }
    }

    @Override
    public InputStream stream(byte[] bytes) {
        return new Message(bytes);
    }

    @Override
    public byte[] parse(InputStream stream) {
        try {
            return stream.readNBytes(stream.available());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
