import { serve } from '../service.mjs'

export async function POST(request) {
  return Response.json(await serve(...(await request.json())))
}
