/**
 * A Netty transport whose connections start as TCP and, where both ends use it, move to shared memory or RDMA.
 *
 * <pre>{@code
 * EventLoopGroup group = new MultiThreadIoEventLoopGroup(SmcIoHandler.newFactory());
 * new ServerBootstrap().group(group).channel(SmcServerSocketChannel.class);
 * new Bootstrap().group(group).channel(SmcSocketChannel.class);
 * }</pre>
 */
@NullMarked
package io.nettysmc.channel;

import org.jspecify.annotations.NullMarked;
