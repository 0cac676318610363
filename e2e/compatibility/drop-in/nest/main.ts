// An ordinary NestJS microservice and its client. Only package.json says that `kafkajs` is the drop-in.
import 'reflect-metadata'
import { createRequire } from 'node:module'
import { Controller, Module } from '@nestjs/common'
import { NestFactory } from '@nestjs/core'
import { ClientKafka, EventPattern, MessagePattern, RpcException, Transport } from '@nestjs/microservices'
import { firstValueFrom, ReplaySubject, take, toArray } from 'rxjs'

const brokers = String(process.env.BROKERS).split(',')
const orders = new ReplaySubject<string>()

@Controller()
class ShopController {
  @MessagePattern('sum')
  sum({ numbers }: { numbers: number[] }): { total: number } {
    if (numbers.length === 0) throw new RpcException('nothing to add')
    return { total: numbers.reduce((total, number) => total + number) }
  }

  @EventPattern('ordered')
  ordered({ id }: { id: string }): void {
    orders.next(id)
  }
}

@Module({ controllers: [ShopController] })
class ShopModule {}

async function main(): Promise<void> {
  const service = await NestFactory.createMicroservice(ShopModule, {
    transport: Transport.KAFKA,
    options: { client: { brokers }, consumer: { groupId: 'shop' } },
    logger: ['error'],
  })
  await service.listen()

  const caller = new ClientKafka({ client: { brokers }, consumer: { groupId: 'caller' } })
  caller.subscribeToResponseOf('sum')
  const announcer = new ClientKafka({ client: { brokers }, consumer: { groupId: 'announcer' } })
  await Promise.all([caller.connect(), announcer.connect()])

  for (const id of ['a', 'b', 'c']) await firstValueFrom(announcer.emit('ordered', { id }))
  const outcome = {
    library: createRequire(import.meta.resolve('@nestjs/microservices'))('kafkajs/package.json').name,
    sum: await firstValueFrom(caller.send('sum', { numbers: [1, 2, 3] })),
    refusal: await firstValueFrom(caller.send('sum', { numbers: [] })).catch((error) => error),
    orders: (await firstValueFrom(orders.pipe(take(3), toArray()))).sort(),
  }
  await Promise.all([caller.close(), announcer.close(), service.close()])
  console.log(JSON.stringify(outcome))
}

void main()
